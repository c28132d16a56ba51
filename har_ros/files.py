"""Writing files so that an interruption never leaves half of one, and no input is lost."""

import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from har_ros.errors import HarError


def check_not_input(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to replace a file that is being read, under whatever name or link."""
    replaced = {_identity(path): path for path in outputs if path.exists()}
    for file in inputs if replaced else ():
        if file.exists() and (path := replaced.get(_identity(file))):
            raise HarError(f"{path} is an input, which is never replaced; choose another name")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def check_writable(path: Path, *, overwrite: bool, may_be_folder: bool = False) -> None:
    """Refuse an output path early, before any long work is spent on it."""
    if path.exists() and not (path.is_file() or (may_be_folder and path.is_dir())):
        raise HarError(f"{path} is a folder or a device; give a file's name")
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


def keep_damaged(path: Path, *, side_endings: Iterable[str] = (), copy: bool = False) -> str:
    """Move or copy a state file to `NAME.NUMBER.bad`, and say so. Raises `OSError`."""
    kept = path.with_suffix(f".{time.time_ns()}.bad")
    keep = shutil.copy if copy else os.rename
    for ending in side_endings:
        with suppress(FileNotFoundError):
            keep(f"{path}{ending}", f"{kept}{ending}")
    keep(path, kept)
    return f"it is kept as {kept.name}"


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
