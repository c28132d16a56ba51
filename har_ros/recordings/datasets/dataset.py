"""What is known of a public set, and how its files are told from others."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, read_lines
from har_ros.skeleton import Frame, Motion


@dataclass(frozen=True)
class Dataset:
    """A public set.

    Attributes:
        copy: The public copy that the reader was written against.
        file_name, first_line: Patterns that each of its recordings matches. A binary file has no
            first line.
        is_left_out: True for a file that is read only when it is named by itself.
        floor: As in `Frame`, if the parser knows it.
    """

    name: str
    title: str
    citation: str
    terms: str
    home: str
    copy: str
    layout: str
    file_name: str
    first_line: str | None
    parse: Callable[[File], Motion]
    is_left_out: Callable[[File], bool] = lambda _: False
    floor: tuple[float, float, float, float] | None = None

    def holds(self, file: File) -> bool:
        """Whether this is one of the set's recordings, wherever it lies."""
        if not re.fullmatch(self.file_name, file.name):
            return False
        if self.first_line is None:
            return True
        first = next((line for line in read_lines(file) if line.strip()), "")
        return not first or re.match(self.first_line, first) is not None

    def motion(self, file: File) -> Motion:
        """One recording in the sensor's coordinates, without the frames that show nobody."""
        whole = self._parse(file)
        present = whole.bodies.present
        return replace(whole, stamps_ns=whole.stamps_ns[present], bodies=whole.bodies[present])

    def frames(self, file: File) -> Iterator[Frame]:
        """One recording as its sensor gave it, with an empty frame where nobody was tracked."""
        whole = self._parse(file)
        for frame, present in zip(whole.frames(), whole.bodies.present.tolist(), strict=True):
            shown = frame if present else Frame(frame.stamp_ns)
            yield replace(shown, layout=self.layout, floor=self.floor)

    def _parse(self, file: File) -> Motion:
        try:
            motion = self.parse(file)
        except (ValueError, LookupError) as error:
            reason = str(error).partition(";")[0][:120]
            raise RecordingError(
                f"{file} is not a whole {self.title} recording ({reason}); copy it again"
            ) from error
        # Every set numbers its people from 1.
        subject = motion.subject and f"{self.name}:{motion.subject}"
        return replace(motion, name=str(file), subject=subject)
