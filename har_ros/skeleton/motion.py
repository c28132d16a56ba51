"""One person's frames over time, with what they were doing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from har_ros.skeleton.arrays import Integers
from har_ros.skeleton.bodies import Bodies
from har_ros.skeleton.frame import NS_PER_S, Frame

#: Nothing is going on.
IDLE = "idle"
#: Something is going on that the model was not taught.
UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch of time; both ends belong to it."""

    start_ns: int
    end_ns: int
    label: str


@dataclass(frozen=True, slots=True, eq=False)
class Motion:
    """A clip or a long stream of one person.

    Attributes:
        stamps_ns: `(T,)` int64, rising.
        spans: The labelled stretches, in order. Time outside them is background.
        subject: Who this is, for splitting data by person; empty if unknown.
        name: Where it came from, for messages and reports.
        person: The tracker's id.
    """

    stamps_ns: Integers
    bodies: Bodies
    spans: tuple[Span, ...] = ()
    subject: str = ""
    name: str = ""
    person: int = 1

    def __len__(self) -> int:
        return len(self.stamps_ns)

    @property
    def duration_s(self) -> float:
        return int(self.stamps_ns[-1] - self.stamps_ns[0]) / NS_PER_S

    @property
    def label(self) -> str | None:
        """The label of a clip, which one span covers whole; None for any other motion."""
        if len(self.spans) != 1:
            return None
        (span,) = self.spans
        whole = span.start_ns <= self.stamps_ns[0] and span.end_ns >= self.stamps_ns[-1]
        return span.label if whole else None

    def labelled(self, label: str) -> Motion:
        """The same frames as one clip of `label`."""
        return replace(self, spans=(Span(int(self.stamps_ns[0]), int(self.stamps_ns[-1]), label),))

    def rows_between(self, start_ns: int, end_ns: int) -> slice:
        """The frames from one stamp to another, both included."""
        return slice(
            int(np.searchsorted(self.stamps_ns, start_ns)),
            int(np.searchsorted(self.stamps_ns, end_ns, "right")),
        )

    def cut(self, start_ns: int, end_ns: int) -> Motion:
        """The part from one stamp to another, both included."""
        rows = self.rows_between(start_ns, end_ns)
        spans = tuple(
            Span(max(span.start_ns, start_ns), min(span.end_ns, end_ns), span.label)
            for span in self.spans
            if span.start_ns <= end_ns and span.end_ns >= start_ns
        )
        return replace(self, stamps_ns=self.stamps_ns[rows], bodies=self.bodies[rows], spans=spans)

    def clips(self) -> list[Motion]:
        """One clip for each span that holds a frame."""
        cuts = ((self.cut(span.start_ns, span.end_ns), span.label) for span in self.spans)
        return [clip.labelled(label) for clip, label in cuts if len(clip)]

    def frame_labels(self) -> list[str]:
        """The label of each frame, "" for background."""
        labels = np.full(len(self), "", object)
        for span in self.spans:
            labels[self.rows_between(span.start_ns, span.end_ns)] = span.label
        return list(labels)

    def mirrored(self) -> Motion:
        """The same motion done with the other side of the body."""
        return replace(self, bodies=self.bodies.mirrored())

    def frames(self) -> Iterator[Frame]:
        """The motion as a sensor would give it, with its labels."""
        ids, subjects = (self.person,), (self.subject,)
        stamps = self.stamps_ns.tolist()
        for row, (stamp_ns, label) in enumerate(zip(stamps, self.frame_labels(), strict=True)):
            yield Frame(
                stamp_ns, ids, self.bodies[row : row + 1], labels=(label,), subjects=subjects
            )


def label_spans(stamps_ns: Integers, labels: Sequence[str]) -> tuple[Span, ...]:
    """A span for each run of frames with one label; none for background."""
    runs = ((label, list(run)) for label, run in groupby(range(len(labels)), labels.__getitem__))
    return tuple(
        Span(int(stamps_ns[run[0]]), int(stamps_ns[run[-1]]), label) for label, run in runs if label
    )


def split_by_person(frames: Iterable[Frame], name: str = "") -> list[Motion]:
    """Gather frames with rising stamps into one motion for each person.

    A track is split only where it changes from one named subject to another.

    >>> from har_ros.sensors.simulated import Person, simulate
    >>> frames = simulate([Person(["wave"], id=1), Person(["drink"], (3, 1), id=2)], rate_hz=10)
    >>> [(motion.person, motion.spans[0].label) for motion in split_by_person(frames)]
    [(1, 'wave'), (2, 'drink')]
    """
    kept = [frame for frame in frames if frame.ids]
    bodies = Bodies.concatenate([frame.bodies for frame in kept])
    stamps_ns = np.array([frame.stamp_ns for frame in kept for _ in frame.ids], np.int64)
    labels = [label for frame in kept for label in frame.labels or [""] * len(frame.ids)]
    subjects = [who for frame in kept for who in frame.subjects or [""] * len(frame.ids)]
    ids = [person for frame in kept for person in frame.ids]

    rows_of: dict[tuple[int, str], list[int]] = {}
    named = [(person, who) for person, who in zip(ids, subjects, strict=True) if who]
    subject_of = dict(reversed(named))
    for row, (person, who) in enumerate(zip(ids, subjects, strict=True)):
        subject_of[person] = who or subject_of.get(person, "")
        rows_of.setdefault((person, subject_of[person]), []).append(row)
    motions = []
    for (person, subject), rows in rows_of.items():
        spans = label_spans(stamps_ns[rows], [labels[row] for row in rows])
        motions.append(
            Motion(stamps_ns[rows], bodies[np.array(rows)], spans, subject, name, person)
        )
    return motions
