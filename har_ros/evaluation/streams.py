"""Scores for whole streams, played through the recogniser that the live nodes run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from har_ros.evaluation.metrics import Confusion, Tally, tallies
from har_ros.features import describe_frames
from har_ros.models import Model
from har_ros.recognition import Event, Recognizer, RecognizerSettings
from har_ros.recognition.pipeline import in_blocks
from har_ros.skeleton import IDLE, MAX_STEP_NS, NS_PER_S, UNKNOWN, Motion, Span
from har_ros.tracking import LevellingSettings, Tracker

#: The least intersection over union at which an event counts for a true span.
MIN_OVERLAP = 0.3
#: Stands for unlabelled time, `idle` and `unknown` alike, none of which gives events.
BACKGROUND = ""
_ALREADY_LEVEL = LevellingSettings(sensor_pitch_deg=0)


class Played(NamedTuple):
    """What the recogniser made of one motion.

    Attributes:
        events: The finished events, as `har recognize` prints them.
        shown: Each stamp at which the label on `activities` changed, and the new label.
    """

    motion: Motion
    events: list[Event]
    shown: list[tuple[int, str]]

    @property
    def truth(self) -> list[Span]:
        return [span for span in self.motion.spans if span.label not in (IDLE, UNKNOWN)]

    @property
    def found(self) -> list[Span]:
        return [Span(e.start_ns, e.end_ns or e.start_ns, e.label) for e in self.events]

    def matches(self) -> list[tuple[Span, Event]]:
        """Pair spans with events of their label, best overlap first, and each at most once."""
        truth, found = self.truth, self.found
        candidates = [
            (-shared, true_index, found_index)
            for true_index, span in enumerate(truth)
            for found_index, other in enumerate(found)
            if span.label == other.label and (shared := overlap(span, other)) >= MIN_OVERLAP
        ]
        span_of: dict[int, int] = {}
        taken = set()
        for _, true_index, found_index in sorted(candidates):
            if true_index not in taken and found_index not in span_of:
                taken.add(true_index)
                span_of[found_index] = true_index
        return [(truth[span], self.events[event]) for event, span in sorted(span_of.items())]


def overlap(a: Span, b: Span) -> float:
    """Intersection over union; negative for spans that do not meet."""
    union_ns = max(a.end_ns, b.end_ns) - min(a.start_ns, b.start_ns)
    return (min(a.end_ns, b.end_ns) - max(a.start_ns, b.start_ns)) / union_ns if union_ns else 1.0


@dataclass(frozen=True)
class StreamScores:
    """Some played streams, and the figures that follow from them."""

    played: Sequence[Played]

    @classmethod
    def pooled(cls, parts: Iterable[StreamScores]) -> StreamScores:
        """The streams of several folds taken together."""
        return cls([stream for part in parts for stream in part.played])

    @cached_property
    def matches(self) -> list[tuple[Span, Event]]:
        return [match for stream in self.played for match in stream.matches()]

    @cached_property
    def confusion(self) -> Confusion:
        """Frames by their true label and that of the event that covers them."""
        counts = Counter[tuple[str, str]]()
        for stream in self.played:
            truth = replace(stream.motion, spans=tuple(stream.truth)).frame_labels()
            found = replace(stream.motion, spans=tuple(stream.found)).frame_labels()
            counts.update(zip(truth, found, strict=True))
        return counts

    @property
    def by_label(self) -> dict[str, Tally]:
        """Events, for each label that occurs or was reported."""
        true = Counter(span.label for stream in self.played for span in stream.truth)
        reported = Counter(event.label for stream in self.played for event in stream.events)
        right = Counter(span.label for span, _ in self.matches)
        return {k: Tally(true[k], reported[k], right[k]) for k in sorted(true | reported)}

    @property
    def events(self) -> Tally:
        """Events of all labels together."""
        true = sum(len(stream.truth) for stream in self.played)
        return Tally(true, sum(len(stream.events) for stream in self.played), len(self.matches))

    @property
    def event_f1(self) -> float:
        return self.events.f1

    @property
    def frame_f1(self) -> float | None:
        """The mean over the activities that truly occur; None if there are none."""
        scores = [t.f1 for label, t in tallies(self.confusion).items() if label != BACKGROUND]
        return fmean(scores) if scores else None

    @property
    def frame_accuracy(self) -> float:
        """The share of frames, background included, that have the right label."""
        right = sum(count for (truth, found), count in self.confusion.items() if truth == found)
        return right / sum(self.confusion.values())

    @property
    def delay_s(self) -> float | None:
        """The median time from a true start to its first report; None if nothing was found."""
        return _median_s([event.reported_ns - span.start_ns for span, event in self.matches])

    @property
    def dating_error_s(self) -> float | None:
        """The median distance between a true start and the start that its event gives."""
        return _median_s([abs(event.start_ns - span.start_ns) for span, event in self.matches])

    @property
    def duration_s(self) -> float:
        """The time in which someone was in view."""
        steps_ns = np.concatenate([np.diff(stream.motion.stamps_ns) for stream in self.played])
        return int(steps_ns[steps_ns <= MAX_STEP_NS].sum()) / NS_PER_S

    @property
    def false_events_per_hour(self) -> float:
        return self._per_second(self.events.reported - self.events.right) * 3600

    @property
    def label_changes_per_minute(self) -> float:
        return self._per_second(sum(len(stream.shown[1:]) for stream in self.played)) * 60

    def _per_second(self, count: int) -> float:
        return count / self.duration_s if self.duration_s else 0.0


def _median_s(spans_ns: list[int]) -> float | None:
    return median(spans_ns) / NS_PER_S if spans_ns else None


def score_streams(
    model: Model, motions: Iterable[Motion], settings: RecognizerSettings | None = None
) -> StreamScores:
    """Play each levelled motion through a fresh recogniser, from its first frame to its last."""
    return StreamScores([_play(model, motion, settings) for motion in motions])


def _play(model: Model, motion: Motion, settings: RecognizerSettings | None) -> Played:
    recognizer = Recognizer(model, settings or RecognizerSettings())
    events: list[Event] = []
    shown: list[tuple[int, str]] = []
    for block in in_blocks(map(Tracker(_ALREADY_LEVEL).track, motion.frames())):
        for update in recognizer.push(describe_frames(block)):
            events += update.events
            for activity in update.activities:
                if not shown or shown[-1][1] != activity.label:
                    shown.append((update.stamp_ns, activity.label))
    events += recognizer.flush()
    return Played(motion, [event for event in events if event.end_ns is not None], shown)
