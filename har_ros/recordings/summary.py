"""What recordings hold, gathered in one pass."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from har_ros.recordings.datasets import DATASETS
from har_ros.recordings.labels import one_spelling
from har_ros.recordings.recording import Recording
from har_ros.skeleton import (
    JOINT_COUNT,
    JOINT_NAMES,
    MAX_STEP_NS,
    NS_PER_S,
    Bodies,
    Booleans,
    Frame,
)

_PEOPLE_TO_NAME = 20
_BLOCK_FRAMES = 512


def summarise(recordings: Iterable[Recording]) -> dict[str, Any]:
    """JSON values that describe recordings as a whole. Time leaves out jumps of over a second."""
    totals = _Totals()
    kinds: Counter[str] = Counter()
    people: dict[str, None] = {}
    side_files = []
    for recording in recordings:
        kinds[recording.kind] += 1
        people |= dict.fromkeys(map(recording.person_name, totals.add(recording.frames())))
        side_files += [str(recording.side_file)] if recording.side_file else []
    for typed, label in one_spelling(totals.label_counts).items():
        for counter in totals.label_counts, totals.label_ns:
            counter.update({label: counter.pop(typed, 0)})
    is_one = kinds.total() == 1 and totals.frames > 0
    summary = {
        "kind": ", ".join(kinds),
        "recordings": kinds.total(),
        "frames": totals.frames,
        "empty_frames": totals.empty_frames,
        "duration_s": round(totals.duration_ns / NS_PER_S, 3),
        "rate_hz": round(totals.steps * NS_PER_S / totals.duration_ns, 1) if totals.steps else None,
        "start": totals.first_ns / NS_PER_S if is_one else None,
        "end": totals.last_ns / NS_PER_S if is_one else None,
        "layouts": sorted(totals.layouts),
        "joints": [name for name, seen in zip(JOINT_NAMES, totals.joints, strict=True) if seen],
        "orientations": "measured" if totals.has_orientations else "derived",
        "floor": totals.has_floor,
        "sensor_pose": totals.has_pose,
        "people": len(people),
        "first_people": list(people)[:_PEOPLE_TO_NAME],
        "subjects": sorted(totals.subjects - {""}, key=lambda name: (len(name), name)),
        "side_file": side_files[0] if is_one and side_files else None,
        "labels": {
            label: {"count": count, "seconds": round(totals.label_ns[label] / NS_PER_S, 1)}
            for label, count in sorted(totals.label_counts.items())
            if label
        },
    }
    for dataset in DATASETS.values():
        if list(kinds) == [dataset.title]:
            summary |= {"citation": dataset.citation, "terms": dataset.terms, "home": dataset.home}
    return summary


@dataclass
class _Totals:
    frames: int = 0
    empty_frames: int = 0
    steps: int = 0
    duration_ns: int = 0
    first_ns: int = 0
    last_ns: int = 0
    has_orientations: bool = False
    has_floor: bool = False
    has_pose: bool = False
    joints: Booleans = field(default_factory=lambda: np.zeros(JOINT_COUNT, bool))
    layouts: set[str] = field(default_factory=set)
    subjects: set[str] = field(default_factory=set)
    label_counts: Counter[str] = field(default_factory=Counter)
    label_ns: Counter[str] = field(default_factory=Counter)

    def add(self, frames: Iterable[Frame]) -> list[int]:
        """Count one recording, and return the ids in it."""
        ids: dict[int, None] = {}
        doing: dict[int, str] = {}
        waiting: list[Bodies] = []
        for index, frame in enumerate(frames):
            step_ns = frame.stamp_ns - self.last_ns
            if index == 0:
                self.first_ns = frame.stamp_ns
            if index == 0 or not 0 <= step_ns <= MAX_STEP_NS:
                step_ns, doing = 0, {}
            self.last_ns = frame.stamp_ns
            self.duration_ns += step_ns
            self.steps += step_ns > 0
            self.frames += 1
            self.empty_frames += not frame.ids
            self.has_floor |= frame.floor is not None
            self.has_pose |= frame.sensor_pose is not None
            waiting.append(frame.bodies)
            if len(waiting) == _BLOCK_FRAMES:
                self._take_joints(waiting)
            self.layouts.add(frame.layout)
            self.subjects.update(frame.subjects)
            ids |= dict.fromkeys(frame.ids)
            for person, label in zip(frame.ids, frame.labels, strict=False):
                self.label_counts[label] += doing.get(person) != label
                self.label_ns[label] += step_ns
                doing[person] = label
        self._take_joints(waiting)
        return list(ids)

    def _take_joints(self, waiting: list[Bodies]) -> None:
        """NumPy is quick only on many frames at once."""
        bodies = Bodies.concatenate(waiting)
        self.has_orientations |= bool(bodies.measured.any())
        self.joints |= ~np.isnan(bodies.positions[..., 0]).all(0)
        waiting.clear()
