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
_NAME = re.compile(r"(?:(.*?)[-._ ]{1,3})?labels?(?:\.(?:csv|tsv|txt)){1,2}", re.IGNORECASE)


def holds_labels(file: File) -> bool:
    """Whether a file is one of labels, by its name or by its first lines."""
    if suffix(file) not in (".csv", ".tsv", ".txt") or has_recording_header(file):
        return False
    return bool(_NAME.fullmatch(file.name)) or has_label_rows(file)


class SideFiles:
    """Finds side files in any letter case, and lists each folder once."""

    def __init__(self) -> None:
        self._stems: dict[Path, set[str]] = {}
        self._named: dict[tuple[Path, str], list[File]] = {}
        self._met: set[str] = set()
        self._used: set[str] = set()

    def add_listing(self, files: Iterable[File]) -> None:
        """Take note of all the files of some folders."""
        known = set(self._stems)
        for file in files:
            if (folder := folder_of(file)) in known:
                continue
            stems = self._stems.setdefault(folder, set())
            if _NAME.fullmatch(file.name) and holds_labels(file):
                self._named.setdefault((folder, _owner(file).casefold()), []).append(file)
            else:
                stems.add(PurePath(file.name).stem)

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

    def _in(self, folder: File, name: str) -> list[File]:
        place = folder_of(folder / SIDE_FILE_NAME)
        if place not in self._stems:
            self.add_listing(folder.iterdir())
        # On Linux, a name in another case may be that of another recording.
        others = self._stems.get(place, set()) - {name}
        files = self._named.get((place, name.casefold()), [])
        usual = (f"{name}.{SIDE_FILE_NAME}".lstrip("."), f"{name}_{SIDE_FILE_NAME}")
        return sorted(
            (file for file in files if _owner(file) not in others),
            key=lambda file: (file.name not in usual, file.name),
        )


def _owner(file: File) -> str:
    """The name of the recording that a side file is named after."""
    match = _NAME.fullmatch(file.name)
    return (match and match[1]) or ""


def warn_of_old_labels(written: Path, meant: File | None = None) -> None:
    """Say so if a new recording would take labels that were written for another."""
    found = SideFiles().find(written)
    if not isinstance(found, Path) or (isinstance(meant, Path) and found.samefile(meant)):
        return
    is_new = found.name in (SIDE_FILE_NAME, f"{written.name}.{SIDE_FILE_NAME}")
    if not (is_new and is_own_side_file(found)):
        warn_once(f"{found} is kept, and now labels {written}; rename it if it is for another one")
