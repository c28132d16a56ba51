"""Where a classifier keeps the models that it was taught, so that it comes back with them."""

import hashlib
import json
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from har_ros.errors import ModelError
from har_ros.files import atomic_path
from har_ros.models.file import MAX_MODEL_BYTES, SHIPPED_MODELS, model_path


class TaughtModel(NamedTuple):
    """The newest taught model file, and the labels that teaching has added so far.

    `base_sha256` is that of the model file that the first lesson started from, if it is known.
    """

    model: str
    labels: tuple[str, ...]
    base_sha256: str = ""


class TaughtModelStore:
    """What was taught on top of `base`, the model that the node was configured with.

    A base file is known by its contents, so old teaching never hides one that is trained anew.
    A shipped model is known by its name, so an upgrade never takes teaching away.
    """

    def __init__(self, folder: Path | None, base: str) -> None:
        self.base, self._folder, self.base_sha256 = base, folder, ""
        identities = [base]
        with suppress(OSError):  # which loading the model reports
            if (path := model_path(base)).is_file() and path.stat().st_size <= MAX_MODEL_BYTES:
                self.base_sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
                if base not in SHIPPED_MODELS:
                    # Notes without a digest go by the file's size and date.
                    dated = f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns}"
                    identities = [self.base_sha256, dated]
        keys = (hashlib.sha256(identity.encode()).hexdigest()[:16] for identity in identities)
        self._notes = [folder / f"taught-on-{key}.json" for key in keys] if folder else []

    def latest(self) -> TaughtModel | None:
        return next((_read(note)[1] for note in self._notes if note.exists()), None)

    def notice(self) -> str:
        """What the user must know if the base has changed since it was taught; else empty."""
        if taught := self.latest():
            if self.base in SHIPPED_MODELS and taught.base_sha256 != self.base_sha256:
                return (
                    f"{', '.join(taught.labels)} was taught to an earlier {self.base}, which stays "
                    f"in use; for the present one, set model to {self.base} and teach again"
                )
        elif earlier := self._under_this_name():
            taught = earlier[max(earlier, key=lambda note: note.stat().st_mtime_ns)]
            return (
                f"{self.base} has changed, and was not taught {', '.join(taught.labels)}; teach "
                f"again, or set model to {taught.model} to go back, or to {self.base} to accept it"
            )
        return ""

    def new_path(self) -> Path:
        """A name for the next model file."""
        if not self._folder:
            raise ModelError("there is nowhere to keep a taught model; set state_dir")
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}.npz"
        return self._folder.resolve() / name

    def remember(self, taught: TaughtModel) -> None:
        with atomic_path(self._notes[0], overwrite=True) as scratch:
            scratch.write_text(json.dumps({"base": self.base, **taught._asdict()}))

    def forget(self) -> None:
        """Come back with the base from now on. The model files stay."""
        for note in (*self._notes, *self._under_this_name()):
            note.unlink(missing_ok=True)

    def _under_this_name(self) -> dict[Path, TaughtModel]:
        found = {}
        for note in self._folder.glob("taught-on-*.json") if self._folder else ():
            with suppress(ModelError):  # It is reported when its own base is used.
                base, taught = _read(note)
                if base == self.base:
                    found[note] = taught
        return found


def _read(note: Path) -> tuple[str, TaughtModel]:
    try:
        fields = json.loads(note.read_bytes())
        labels = tuple(map(str, fields["labels"]))
        return fields["base"], TaughtModel(
            str(fields["model"]), labels, fields.get("base_sha256", "")
        )
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{note} is damaged; delete it") from error
