"""Files in a folder or a zip, read alike and within limits of size."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, TextIO, cast

from har_ros.errors import RecordingError

File = Path | zipfile.Path

MAX_ZIP_BYTES = 4 * 2**30
MAX_ZIP_FILES = 100_000
#: Recordings pack about 3 to 1, and the same pose over and over at most about 200 to 1.
MAX_ZIP_RATIO = 500
MAX_LINE_CHARACTERS = 65_536
#: For files that are read whole. Recording CSVs and bags are read in blocks, and may be larger.
MAX_WHOLE_FILE_CHARACTERS = 32 * 2**20

_BLOCK_BYTES = 65_536
# The last takes any bytes, so that a file that is not text is refused for what it holds.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]

ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def suffix(file: File) -> str:
    """The file's extension, in lower case."""
    return PurePath(file.name).suffix.lower()


def parent(file: File) -> File:
    """The folder that holds a file, to look for others in."""
    return cast(File, file.parent)


def size_of(file: File) -> int:
    """The file's bytes, unpacked if it is in a zip."""
    if isinstance(file, Path):
        return file.stat().st_size
    return file.root.getinfo(file.at).file_size


def folder_of(file: File | str) -> Path:
    """The whole path of the folder that holds a file, which may lead through a zip."""
    return Path(os.path.normpath(Path(str(file)).absolute())).parent


def walk_folder(folder: Path) -> list[File]:
    """Every file under a folder that is not hidden, in order of name."""
    found: list[Path] = []
    visited = set()
    for here, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        visited.add(Path(here).resolve())
        shown = (name for name in folders if not _is_hidden(name))
        folders[:] = sorted(name for name in shown if Path(here, name).resolve() not in visited)
        found += [Path(here, name) for name in names if not _is_hidden(name)]
    return [file for file in sorted(found) if file.is_file() or not file.exists()]


def walk_zip(path: Path) -> list[File]:
    """Every file in a zip that is not hidden, in order of name."""
    if path.stat().st_size > MAX_ZIP_BYTES:
        raise _too_large(path)
    try:
        archive = zipfile.ZipFile(path)
    except (*ZIP_FAULTS, ValueError) as error:
        raise RecordingError(f"{path} is not a whole zip ({error}); copy it again") from error
    members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    allowed = min(MAX_ZIP_BYTES, MAX_ZIP_RATIO * path.stat().st_size)
    if len(members) > MAX_ZIP_FILES or unpacked > allowed:
        raise _too_large(path)
    for member in members:
        # Python unpacks the other methods without a bound on memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise RecordingError(
                f"{path} is not packed with deflate; unpack it and pass the folder"
            )
    root = zipfile.Path(archive)
    names = sorted({member.filename for member in members if not member.filename.endswith("/")})
    return [root / name for name in names if not any(map(_is_hidden, name.split("/")))]


@contextmanager
def open_bytes(file: File) -> Iterator[IO[bytes]]:
    """Open a file, with one clear error if it cannot be read."""
    try:
        with file.open("rb") as raw:
            yield raw
    except ZIP_FAULTS as error:
        raise RecordingError(f"{file} cannot be unpacked ({error})") from error
    except OSError as error:
        raise RecordingError(f"{file} cannot be read: {error.strerror}") from error


@contextmanager
def open_text(file: File) -> Iterator[TextIO]:
    """Open text in UTF-8, UTF-16 or Windows-1252. A BOM is left out."""
    with open_bytes(file) as raw:
        encoding = _encoding(raw)
        raw.seek(0)
        try:
            with io.TextIOWrapper(raw, encoding, newline="") as text:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                yield text
        except UnicodeDecodeError as error:
            raise RecordingError(
                f"{file} is not {encoding} text throughout; if it is a table, save it as "
                "'CSV UTF-8'"
            ) from error


def _encoding(raw: IO[bytes]) -> str:
    """Only a block that is not plain ASCII can tell encodings apart."""
    while block := raw.read(_BLOCK_BYTES):
        if not block.isascii():
            from bs4 import UnicodeDammit

            # The sample must not end inside a character.
            while len(block) < 2 * _BLOCK_BYTES and block[-1] > 127 and (more := raw.read(2)):
                block += more
            return str(UnicodeDammit(block, user_encodings=_ENCODINGS).original_encoding)
    return "utf-8"


def read_lines(file: File) -> Iterator[str]:
    """The lines of a text file of any length, with their ends."""
    with open_text(file) as text:
        while line := text.readline(MAX_LINE_CHARACTERS + 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise RecordingError(
                    f"{file} has a line of over {MAX_LINE_CHARACTERS} characters, the limit for "
                    "a table"
                )
            yield line


def read_whole(file: File) -> str:
    """All the text of a small file."""
    with open_text(file) as text:
        whole = text.read(MAX_WHOLE_FILE_CHARACTERS + 1)
    if len(whole) > MAX_WHOLE_FILE_CHARACTERS:
        raise RecordingError(
            f"{file} is over the limit of {MAX_WHOLE_FILE_CHARACTERS >> 20} MiB for its kind"
        )
    return whole


def _refuse(error: OSError) -> None:
    raise RecordingError(f"cannot list {error.filename}: {error.strerror}") from error


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX")) and name != "."


def _too_large(path: Path) -> RecordingError:
    return RecordingError(
        f"{path} is past the limits for a zip ({MAX_ZIP_BYTES >> 30} GiB unpacked, "
        f"{MAX_ZIP_FILES} files, packed {MAX_ZIP_RATIO} to 1); unpack it and pass the folder"
    )
