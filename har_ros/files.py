"""Writing files so that an interruption never leaves half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from har_ros.errors import HarError


def check_writable(path: Path, *, overwrite: bool) -> None:
    """Refuse an output path early, before any long work is spent on it."""
    if path.exists() and not overwrite:
        raise HarError(f"{path} already exists; choose another name or pass --force")
    if not path.parent.is_dir():
        raise HarError(f"cannot write {path}: there is no folder {path.parent}")


def write_private(path: Path, text: str) -> None:
    """Replace a node's state file whole. Only its owner can read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with atomic_path(path, overwrite=True) as scratch:
        scratch.touch(mode=0o600)
        scratch.write_text(text)


@contextmanager
def atomic_path(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has written it whole."""
    check_writable(path, overwrite=overwrite)
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        check_writable(path, overwrite=overwrite)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
