"""Which side file belongs to which recording."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePath

from har_ros.recordings.folders import File, folder_of, parent, suffix
from har_ros.recordings.labels.collecting import is_own_side_file
from har_ros.recordings.labels.reading import has_label_rows
from har_ros.recordings.notices import warn_once
from har_ros.recordings.tables import has_recording_header

#: The side file inside a bag's folder, and the end of the name of one beside a recording.
SIDE_FILE_NAME = "labels.csv"

# Windows hides extensions, so people add a second one.
_NAME = re.compile(r"(?:(.*?)(?: - |[-._ ]))?labels?(?:\.(?:csv|tsv|txt)){1,2}", re.IGNORECASE)


def holds_labels(file: File) -> bool:
    """Whether a file is one of labels, by its name or by its first lines."""
    if suffix(file) not in (".csv", ".tsv", ".txt") or has_recording_header(file):
        return False
    return bool(_NAME.fullmatch(file.name)) or has_label_rows(file)


class SideFiles:
    """Finds side files in any letter case, and lists each folder once."""

    def __init__(self) -> None:
        self._names: dict[Path, list[str]] = {}
        self._side_names: dict[tuple[Path, str], list[str]] = {}
        self._met: set[str] = set()
        self._used: set[str] = set()

    def add_listing(self, files: Iterable[File]) -> None:
        """Take note of all the files of some folders."""
        names: dict[Path, list[str]] = {}
        for file in files:
            names.setdefault(folder_of(file), []).append(file.name)
        for folder in names.keys() - self._names.keys():
            self._add(folder, names[folder])

    def meet(self, file: File) -> None:
        """Take note of labels that the user expects to be read."""
        self._met.add(str(file))

    def find(self, recording: File) -> File | None:
        """The side file in a bag's folder, or beside a recording and named after it."""
        found = self._in(recording, "") if recording.is_dir() else []
        names = (recording.name, PurePath(recording.name).stem) if recording.name else ()
        for name in names:
            found += self._in(parent(recording), name)
        self._met.update(map(str, found))
        self._used.update(map(str, found[:1]))
        return next(iter(found), None)

    def warn_of_unused(self) -> None:
        """Say which labels reached no recording."""
        for name in sorted(self._met - self._used):
            warn_once(
                f"{name} is not read: a recording takes one file of labels, which lies beside it "
                "as NAME.labels.csv"
            )

    def _add(self, folder: Path, names: list[str]) -> None:
        self._names[folder] = names
        for name in names:
            if (owner := _owner(name)) is not None:
                self._side_names.setdefault((folder, owner.casefold()), []).append(name)

    def _in(self, folder: File, name: str) -> list[File]:
        place = folder_of(folder / SIDE_FILE_NAME)
        if place not in self._names:
            self._add(place, [file.name for file in folder.iterdir()])
        usual = (f"{name}.{SIDE_FILE_NAME}".lstrip("."), f"{name}_{SIDE_FILE_NAME}")
        found = self._side_names.get((place, name.casefold()), [])
        # On Linux, a name in another case may be that of another recording.
        stems = (PurePath(other).stem for other in self._names[place])
        others = set(stems) - {name} if any(_owner(side) != name for side in found) else set()
        ranked = sorted(found, key=lambda side: (side not in usual, side))
        files = (folder / side for side in ranked if _owner(side) not in others)
        return list(filter(holds_labels, files))


def _owner(name: str) -> str | None:
    """What a side file is named after: a recording, or nothing in a bag's folder."""
    match = _NAME.fullmatch(name)
    return (match[1] or "") if match else None


def warn_of_old_labels(written: Path, meant: File | None = None) -> None:
    """Say so if a new recording would take labels that were written for another."""
    found = SideFiles().find(written)
    if not isinstance(found, Path) or (isinstance(meant, Path) and found.samefile(meant)):
        return
    is_new = found.name in (SIDE_FILE_NAME, f"{written.name}.{SIDE_FILE_NAME}")
    if not (is_new and is_own_side_file(found)):
        warn_once(f"{found} is kept, and now labels {written}; rename it if it is for another one")
