"""One recording under review: its jobs, and what they have found so far."""

import threading
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from har_ros.errors import HarError
from har_ros.extras import require_extra
from har_ros.models import load_model
from har_ros.recognition import RecognizerSettings
from har_ros.recordings import Recording
from har_ros.recordings.labels import SIDE_FILE_NAME
from har_ros.recordings.video import VIDEO
from har_ros.skeleton import NS_PER_S
from har_ros.tracking.levelling import Leveller
from har_ros.views.page.review.excerpts import Excerpts
from har_ros.views.page.review.job import Job
from har_ros.views.page.review.labelling import Labelling
from har_ros.views.page.review.predicting import Finding, Predictor, predict
from har_ros.views.page.review.reading import OwnLabels, Stored, read
from har_ros.views.page.review.store import Chunk, Store
from har_ros.views.page.review.teaching import Lesson, new_model_path, teach_lessons
from har_ros.views.page.review.timeline import Timeline

_MOST_NEWS = 5000
_LONG_NS, _HEAD_START_S = 600 * NS_PER_S, 2.0
_PREVIEW_NS = 3 * NS_PER_S


class Session(ExitStack):
    """Any thread may call it. Hold `lock` to use `timeline` or `labelling`.

    Raises:
        HarError: The recording has no first frame, or the model or the labels cannot be read.
    """

    def __init__(self, recording: Recording, predictor: Predictor) -> None:
        super().__init__()
        self.recording, self.lock = recording, threading.RLock()
        self._predictor, self._base_model = predictor, predictor.model
        #: All that the browser must know, in the order in which it was found.
        self._news: list[dict[str, Any]] = []
        self._state: dict[str, Any] = {"problems": [], "teaching": None}
        self._jobs: dict[str, Job] = {}
        self._has_started, self._is_closing = threading.Event(), False
        self._first: Chunk | None = None
        self.first_stamp_ns = self._expected_end_ns = 0
        with ExitStack() as undo:
            undo.push(self)
            self._start(Path(self.enter_context(TemporaryDirectory(prefix="har-view-"))))
            undo.pop_all()

    def _start(self, folder: Path) -> None:
        recording, self._store = self.recording, Store(folder)
        self.timeline = Timeline(self._store)
        self.labelling = Labelling(
            recording.side_file or _new_side_file(Path(recording.name)),
            recording.label_unit_ns(),
            self.timeline,
            recording.person_names,
        )
        self.labelling.labels()
        self.callback(self._stop)
        self._excerpts, self._video = Excerpts(recording, folder), None
        if recording.kind == VIDEO:
            require_extra("camera")
            from har_ros.views.page.review.video import VideoPictures

            self._video = self.enter_context(VideoPictures(recording))
            self._expected_end_ns = self._video.length_ns()
        arguments = Path(recording.name), recording.options, self._store
        self._jobs["read"] = Job(read, arguments, self._on_read, self._on_read_end)
        self._announce_model()
        # A video's stamps start at 0, and it can be shown before the pose network is ready.
        if self._video is None:
            last_ns = self._excerpts.last_stamp_ns()
            self._has_started.wait()
            if not self._first:
                raise HarError(self._state["problems"][0])
            self.first_stamp_ns = self._first.zero_ns
            self._expected_end_ns = 0 if last_ns is None else last_ns - self.first_stamp_ns
        if self._expected_end_ns < _LONG_NS:
            self._predict()
        else:  # the first picture needs the processor more
            (later := threading.Timer(_HEAD_START_S, self._predict)).start()
            self.callback(later.cancel)

    def news(self, since: int) -> dict[str, Any]:
        """What came after the first `since` pieces of news, and how things stand."""
        with self.lock:
            timeline, is_whole = self.timeline, self.timeline.is_whole
            end_ns = timeline.end_ns if is_whole else max(timeline.end_ns, self._expected_end_ns)
            return self._state | {
                "news": self._news[since : since + _MOST_NEWS],
                "has_more": len(self._news) > since + _MOST_NEWS,
                "end": end_ns / NS_PER_S,
                "read": timeline.end_ns / NS_PER_S,
                "is_read": is_whole,
                "stretches": [
                    [it.start_ns / NS_PER_S, it.zero_ns / NS_PER_S] for it in timeline.stretches
                ],
                "revision": self.labelling.revision(),
            }

    def pictures(self, slot: int) -> list[dict[str, Any]]:
        """Those of a chunk that has been read."""
        number = self.timeline.numbers.get(slot)
        return (
            [] if number is None else self._store.get(number).pictures(self.recording.person_names)
        )

    def preview(self, time_ns: int) -> list[dict[str, Any]]:
        """Pictures around a time that the reading has yet to reach, if they can be had."""
        zero_ns, chunk = self.first_stamp_ns, self._first if time_ns <= 0 else None
        around = self._excerpts.around(zero_ns + time_ns, zero_ns) if time_ns > 0 else []
        if frames := [it for it in around if abs(it.stamp_ns - zero_ns - time_ns) < _PREVIEW_NS]:
            leveller = Leveller(self.recording.options.levelling)
            # The first time through finds the sensor's tilt.
            levelled = list(map(leveller.level, frames * 2))[len(frames) :]
            chunk = Chunk.of(zero_ns, [it.stamp_ns - zero_ns for it in frames], frames, levelled)
        return chunk.pictures(self.recording.person_names) if chunk else []

    def jpeg(self, time_ns: int) -> bytes:
        """A video's picture."""
        if self._video is None:
            raise HarError("the recording is not a video")
        return self._video.jpeg(self.first_stamp_ns + time_ns)

    def teach(self, names: list[str]) -> None:
        """Start teaching these activities, always to the model that the review began with."""
        with self.lock:
            if self._state["teaching"] and not self._state["teaching"]["is_over"]:
                raise HarError("the model is being taught already")
            if not names:
                raise HarError("choose an activity to teach")
            labels = [label for _, label in self.labelling.labels()]
            lessons = [Lesson.of(name, labels, self.timeline) for name in names]
            output = new_model_path(self.labelling.path)
            self._state["teaching"] = {"is_over": False, "output": str(output), "problem": ""}
            arguments = self._store, self.recording.options, self._base_model, lessons, output
            self._jobs["teach"] = Job(
                teach_lessons, arguments, lambda _: None, partial(self._on_taught, output)
            )

    def _announce_model(self) -> None:
        name = self._predictor.model
        labels = load_model(name).labels
        with self.lock:
            # The earlier model's findings keep their places, since browsers count the news.
            self._news = [it if it["kind"] == "chunk" else {"kind": "void"} for it in self._news]
            self._news.append({"kind": "model", "name": Path(name).name, "labels": labels})
            self._state |= {"predicted": 0, "is_predicted": False}

    def _predict(self) -> None:
        with self.lock:
            if not self._is_closing:
                arguments = self._store, self._predictor
                self._jobs["predict"] = Job(
                    predict, arguments, self._on_finding, self._on_predicted
                )

    def _stop(self) -> None:
        with self.lock:
            self._is_closing = True
        for job in list(self._jobs.values()):
            job.stop()

    def _on_read(self, message: Chunk | Stored | OwnLabels) -> None:
        with self.lock:
            if isinstance(message, Chunk):
                self._first = message
                self._has_started.set()
            elif isinstance(message, Stored):
                self.timeline.add(message)
                self.recording.person_names.update(message.person_names)
                self.labelling.awaits_own_labels = message.has_labels
                self._news.append(
                    {
                        "kind": "chunk",
                        "slot": message.slot,
                        "people": message.people,
                        "speeds": message.speeds,
                    }
                )
            else:
                self.timeline.is_whole = True
                try:
                    self.labelling.take_own_labels(message.rows)
                except HarError as error:
                    self._add_problem("The recording's own labels are left out", str(error))

    def _on_read_end(self, problem: str) -> None:
        with self.lock:
            self.timeline.is_whole = True
            self._store.finish()
            self._add_problem("Reading stopped here" if self._first else "", problem)
        self._has_started.set()

    def _on_finding(self, message: Finding | int) -> None:
        with self.lock:
            if isinstance(message, int):
                self._state["predicted"] = message / NS_PER_S
                return
            kind, start_ns, end_ns, label, person, confidence, detail = message
            self._news.append(
                {
                    "kind": kind,
                    "start": start_ns / NS_PER_S,
                    "end": end_ns / NS_PER_S,
                    "label": label,
                    "person": None if person is None else self.recording.person_name(person),
                    "confidence": round(confidence, 3),
                    "detail": detail,
                }
            )

    def _on_predicted(self, problem: str) -> None:
        with self.lock:
            self._state["is_predicted"] = True
            self._add_problem("The model stopped", problem)

    def _on_taught(self, output: Path, problem: str) -> None:
        if not problem:
            self._jobs["predict"].stop()
            # --only would hide what was taught.
            self._predictor = self._predictor._replace(
                model=str(output), settings=RecognizerSettings()
            )
            self._announce_model()
            self._predict()
        with self.lock:
            self._state["teaching"] = {"is_over": True, "output": str(output), "problem": problem}

    def _add_problem(self, heading: str, problem: str) -> None:
        if problem:
            self._state["problems"] = [
                *self._state["problems"],
                f"{heading}: {problem}".removeprefix(": "),
            ]


def _new_side_file(recording: Path) -> Path:
    if recording.is_dir():
        return recording / SIDE_FILE_NAME
    return recording.with_name(f"{recording.stem}.{SIDE_FILE_NAME}")
