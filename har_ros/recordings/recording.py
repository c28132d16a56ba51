"""A recording of any kind, as frames or as levelled motions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from har_ros.recordings.folders import File
from har_ros.recordings.labels import with_side_labels
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import ReadOptions
from har_ros.recordings.tables import time_unit_ns
from har_ros.skeleton import NS_PER_S, Frame, Motion, StampGuard, Step, split_by_person
from har_ros.tracking.levelling import Leveller


@dataclass(frozen=True, eq=False)
class Recording:
    """A bag or one file. Nothing is read until it is asked for.

    Attributes:
        name: Its path.
        kind: `CSV`, `bag`, `video`, or the title of a format or a public set.
        read: Starts a pass over the frames, and adds the people named by text to its argument.
        side_file: Where its labels are, if they are not in it.
        person_names: The text behind each id that is a hash, as far as the frames were read.
        parts: Its file, or a bag's files.
    """

    name: str
    kind: str
    read: Callable[[dict[int, str]], Iterator[Frame]]
    options: ReadOptions = field(default_factory=ReadOptions)
    side_file: File | None = None
    person_names: dict[int, str] = field(default_factory=dict)
    parts: Sequence[File] = ()

    def source_files(self) -> list[Path]:
        """The files on disk that it is read from, its labels included."""
        files = [*self.parts, *filter(None, [self.side_file])]
        # For a file in a zip, that is the zip.
        places = ((path := Path(str(file)), *path.parents) for file in files)
        return [place for chain in places for place in chain if place.is_file()]

    def person_name(self, person: int) -> str:
        """What the file calls the person with this id."""
        return self.person_names.get(person, str(person))

    def label_unit_ns(self) -> int:
        """The unit of times in a side file whose header names none."""
        is_table = self.kind == "CSV" and self.parts
        return time_unit_ns(self.parts[0], self.options) if is_table else NS_PER_S

    def frames(self) -> Iterator[Frame]:
        """Every frame, with its labels, in the sensor's coordinates and stamped as in the file."""
        guard, late = StampGuard(), 0
        for frame in self._labelled_frames():
            late += guard.step(frame.stamp_ns) is Step.DROP
            yield frame
        self._warn_of(late)

    def motions(self) -> list[Motion]:
        """A levelled motion for each person in each stretch of unbroken time."""
        motions = []
        for stretch in self._stretches(self._labelled_frames()):
            leveller = Leveller(self.options.levelling)
            motions += split_by_person(map(leveller.level, stretch), self.name)
        return _with_subjects(motions) if self.side_file else motions

    def _labelled_frames(self) -> Iterator[Frame]:
        frames = self.read(self.person_names)
        if self.side_file is None:
            return frames
        return with_side_labels(
            frames,
            self.side_file,
            self.label_unit_ns(),
            self.person_names,
            check=self.options.check,
        )

    def _stretches(self, frames: Iterable[Frame]) -> Iterator[list[Frame]]:
        stretch: list[Frame] = []
        guard, late = StampGuard(), 0
        for frame in frames:
            if stretch and _starts_another_clip(frame, stretch):
                guard = StampGuard()
            step = guard.step(frame.stamp_ns)
            if step is Step.DROP:
                late += 1
                continue
            if step is Step.RESTART and stretch:
                yield stretch
                stretch = []
            stretch.append(frame)
        yield stretch
        self._warn_of(late)

    def _warn_of(self, late: int) -> None:
        if late:
            warn_once(
                f"{self.name}: {late} frames repeat a time or step back by under a second, "
                "and are not used for recognition"
            )


def _with_subjects(motions: list[Motion]) -> list[Motion]:
    """A side file names people only while they do something, and trackers change their ids.

    So an unlabelled track goes with the subject of the same id, or else with the nearest in time.
    """
    named = [motion for motion in motions if motion.subject]

    def subject_for(motion: Motion) -> str:
        def distance(other: Motion) -> tuple[bool, int]:
            apart_ns = max(
                other.stamps_ns[0] - motion.stamps_ns[-1], motion.stamps_ns[0] - other.stamps_ns[-1]
            )
            return other.person != motion.person, int(apart_ns)

        return min(named, key=distance).subject

    return [
        replace(motion, subject=subject_for(motion))
        if named and not (motion.subject or motion.spans)
        else motion
        for motion in motions
    ]


def _starts_another_clip(frame: Frame, stretch: list[Frame]) -> bool:
    """Tell a clip of under a second, after which time starts again, from a frame that is late."""
    last = stretch[-1]
    if frame.stamp_ns >= last.stamp_ns:
        return False
    differs = (frame.labels, frame.subjects) != (last.labels, last.subjects)
    is_someone_else = set(frame.ids).isdisjoint(last.ids)
    return frame.stamp_ns <= stretch[0].stamp_ns or bool(
        frame.ids and last.ids and (differs or is_someone_else)
    )
