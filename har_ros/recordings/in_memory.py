"""Bytes that the readers take for a file."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from har_ros.recordings.folders import File


def file_of(content: bytes, path: Path) -> File:
    """A file that holds `content`, and goes by `path` in messages."""
    return cast(File, _InMemory(content, str(path), path.name))


@dataclass(frozen=True)
class _InMemory:
    content: bytes
    path: str
    name: str

    def open(self, mode: str) -> io.BytesIO:
        return io.BytesIO(self.content)

    def __str__(self) -> str:
        return self.path
