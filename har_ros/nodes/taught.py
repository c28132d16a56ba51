"""Where a classifier keeps the models that it was taught, so that it comes back with them."""

import hashlib
import json
import time
import uuid
from pathlib import Path
from typing import NamedTuple

from har_ros.errors import ModelError
from har_ros.files import atomic_path
from har_ros.models import SHIPPED_MODELS


class TaughtModel(NamedTuple):
    """The newest taught model file, and the labels that teaching has added so far."""

    model: str
    labels: tuple[str, ...]


class TaughtModelStore:
    """What was taught on top of `base`, the model that the node was configured with.

    A base file that is trained anew counts as another base, so old teaching never hides it.
    """

    def __init__(self, folder: Path | None, base: str) -> None:
        self.base, self._folder = base, folder
        identity = base
        if base not in SHIPPED_MODELS and (path := Path(base).expanduser()).is_file():
            identity = f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns}"
        key = hashlib.sha256(identity.encode()).hexdigest()[:16]
        self._note = folder / f"taught-on-{key}.json" if folder else None

    def latest(self) -> TaughtModel | None:
        if not self._note or not self._note.exists():
            return None
        try:
            note = json.loads(self._note.read_bytes())
            return TaughtModel(str(note["model"]), tuple(note["labels"]))
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{self._note} is damaged; delete it") from error

    def new_path(self) -> Path:
        """A name for the next model file."""
        if not self._folder:
            raise ModelError("there is nowhere to keep a taught model; set state_dir")
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}.npz"
        return self._folder.resolve() / name

    def remember(self, taught: TaughtModel) -> None:
        assert self._note, "new_path comes first"
        with atomic_path(self._note, overwrite=True) as scratch:
            scratch.write_text(json.dumps({"base": self.base, **taught._asdict()}))

    def forget(self) -> None:
        """Come back with the base from now on. The model files stay."""
        if self._note:
            self._note.unlink(missing_ok=True)
