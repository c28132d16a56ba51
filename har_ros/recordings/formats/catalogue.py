"""The formats that hold one recording in one text file, and how each is recognised."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TextIO

from har_ros.errors import RecordingError, SensorError
from har_ros.recordings.folders import File, open_text, size_of, suffix
from har_ros.recordings.formats.azure_json import read_azure_json
from har_ros.recordings.formats.bvh import read_bvh
from har_ros.recordings.formats.kinectron import read_kinectron
from har_ros.recordings.formats.ntu import read_ntu
from har_ros.recordings.options import ReadOptions
from har_ros.skeleton import Frame

#: These files are read whole, or may be one line.
MAX_FILE_BYTES = 256 * 2**20
_START_CHARACTERS = 16_384
#: What a file that strays from its format makes a reader raise.
_FAULTS = (ValueError, TypeError, AttributeError, ArithmeticError, RecursionError, SensorError)


@dataclass(frozen=True)
class FileFormat:
    """One format.

    Attributes:
        suffix: The extension under which it is looked for in a folder.
        start: A pattern that the start of its text matches, whatever the file's name.
    """

    title: str
    suffix: str
    start: str
    parse: Callable[[TextIO, ReadOptions], Iterator[Frame]]

    def frames(self, file: File, options: ReadOptions) -> Iterator[Frame]:
        """The file's frames, or one clear error."""
        if size_of(file) > MAX_FILE_BYTES:
            raise RecordingError(
                f"{file} is over the limit of {MAX_FILE_BYTES >> 20} MiB for {self.title}"
            )
        problem = "it has no frames"
        with open_text(file) as text:
            try:
                for frame in self.parse(text, options):
                    problem = ""
                    yield frame
            except KeyError as error:
                problem = f"an entry lacks {error}"
            except _FAULTS as error:
                problem = str(error)[:200]
        if problem:
            raise RecordingError(f"{file} cannot be read as {self.title}: {problem}")


FORMATS = (
    FileFormat("BVH", ".bvh", r"(?i)\s*HIERARCHY\s", read_bvh),
    FileFormat(
        "NTU RGB+D skeleton",
        ".skeleton",
        r"\s*(\d+ *[\r\n]+){2,}\d+( [-.\deE]+){9} *[\r\n]+25\s",
        read_ntu,
    ),
    FileFormat(
        "Azure Kinect JSON",
        ".json",
        r'(?s)\s*\{.*"(k4abt_sdk_version|timestamp_usec|SPINE_NAVEL)"',
        read_azure_json,
    ),
    FileFormat("Kinectron JSON", ".json", r'(?s)\s*[\[{].*"(cameraX|bodyIndex)"', read_kinectron),
)

WHAT_WE_READ = (
    "har reads tables of joints (time,head_x,head_y,...), ROS 1 and ROS 2 bags, videos, "
    f"{', '.join(known.title for known in FORMATS)} and some public sets"
)


def format_of(file: File) -> FileFormat | None:
    """The format that a file starts like, or else the only one that has its extension."""
    start = start_of(file)
    named = [known for known in FORMATS if known.suffix == suffix(file)]
    fallback = named[0] if len(named) == 1 else None
    return next((known for known in FORMATS if re.match(known.start, start)), fallback)


def start_of(file: File) -> str:
    """The first of a file's text; empty if it is not text."""
    try:
        with open_text(file) as text:
            return text.read(_START_CHARACTERS)
    except RecordingError:
        return ""
