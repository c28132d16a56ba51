"""Recognised activities as a file of labels, for someone to correct and train on."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from har_ros.errors import RecordingError
from har_ros.files import atomic_path
from har_ros.recordings.labels.collecting import write_rows
from har_ros.recordings.tables.cells import format_time
from har_ros.skeleton import MAX_STEP_NS, Span
from har_ros.tracking.tracker import PersonIds

_COLUMNS = ("start (s)", "end (s)", "label", "person", "confidence")


class DraftLabels:
    """Gathers the activities of one recording. Nothing that exists at `path` is ever replaced."""

    def __init__(self, path: Path) -> None:
        if path.exists() or not path.parent.is_dir():
            raise RecordingError(
                f"cannot write {path}: a draft of labels needs a new name in a folder that exists"
            )
        self._path = path
        self._now_ns: int | None = None
        #: For each tracked person, the file's ids with the first and last stamp of each.
        self._ids: dict[int, dict[int, list[int]]] = defaultdict(dict)
        self._activities: list[tuple[Span, int, float]] = []

    def see(self, ids: PersonIds) -> None:
        """Take who is who in each frame. Labels go by the file's ids, and events do not."""
        if self._now_ns is not None and ids.stamp_ns < self._now_ns - MAX_STEP_NS:
            raise RecordingError(
                f"cannot write {self._path}: the recording's time starts again at "
                f"{format_time(ids.stamp_ns)} s, and a draft of labels is for one stream"
            )
        self._now_ns = ids.stamp_ns
        for file_id, person in ids.people.items():
            self._ids[person].setdefault(file_id, [ids.stamp_ns] * 2)[1] = ids.stamp_ns

    def add(self, span: Span, person: int, confidence: float) -> None:
        """Take a finished activity."""
        self._activities.append((span, person, confidence))

    def write(self, person_names: Mapping[int, str]) -> None:
        """Write a row for each activity, under each id that the file gave its person meanwhile."""
        rows = sorted(
            (max(span.start_ns, first_ns), min(span.end_ns, last_ns), span.label, who, confidence)
            for span, person, confidence in self._activities
            for who, (first_ns, last_ns) in self._ids[person].items()
        )
        texts = [
            (start_ns, end_ns, [label, person_names.get(who, str(who)), f"{confidence:.2f}"])
            for start_ns, end_ns, label, who, confidence in rows
            if start_ns < end_ns
        ]
        with atomic_path(self._path) as scratch:
            write_rows(scratch, _COLUMNS, texts)
