"""The model file: a zip of NumPy arrays and one JSON header, which loads without running code."""

import json
import math
import tokenize
import zipfile
import zlib
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from har_ros import __version__
from har_ros.errors import ModelError
from har_ros.features import FEATURE_VERSION
from har_ros.files import atomic_path
from har_ros.models.methods import METHODS
from har_ros.models.model import Model
from har_ros.skeleton import JOINT_NAMES

FORMAT = "har_ros model"
FORMAT_VERSION = 1
MAX_MODEL_BYTES = 512 * 2**20
MAX_WINDOW_S = 600
SHIPPED_FOLDER = Path(__file__).parent / "shipped"
SHIPPED_MODELS = ("fusion", "postures")
DEFAULT_MODEL = "fusion"

HEADER_NAME = "model.json"
_MAX_HEADER_BYTES = 4 * 2**20
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def save_model(model: Model, path: Path | str, overwrite: bool = False) -> None:
    """Write a model atomically; the same model always gives the same bytes."""
    size = sum(array.nbytes for array in model.arrays.values())
    _check_size(path, size + _MAX_HEADER_BYTES, MAX_MODEL_BYTES)
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "feature_version": FEATURE_VERSION,
        "written_by": __version__,
        "method": model.method,
        "labels": model.labels,
        "window_s": model.window_s,
        "joints": model.joints,
        "orientations": model.orientations,
        "durations_s": model.durations_s,
        "settings": model.settings,
        "card": model.card,
    }
    with (
        atomic_path(Path(path), overwrite=overwrite) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        with archive.open(HEADER_NAME, "w") as member:
            member.write(json.dumps(header, indent=1, allow_nan=False).encode())
        for name, array in model.arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def model_path(name_or_path: Path | str) -> Path:
    """The file that a shipped model's name, or a path, stands for."""
    shipped = name_or_path in SHIPPED_MODELS
    return SHIPPED_FOLDER / f"{name_or_path}.npz" if shipped else Path(name_or_path).expanduser()


def load_model(name_or_path: Path | str = DEFAULT_MODEL) -> Model:
    """Read a model file, or the shipped model of that name.

    >>> model = load_model("fusion")
    >>> model.method, "wave" in model.labels
    ('fusion', True)

    Raises:
        ModelError: The file is missing, too large, damaged, no model, or from a newer release.
    """
    path = model_path(name_or_path)
    if not path.is_file():
        names = " or ".join(SHIPPED_MODELS)
        raise ModelError(f"no model file at {path}; give a file from `har train`, or {names}")
    _check_size(path, path.stat().st_size, MAX_MODEL_BYTES)
    with path.open("rb") as file:
        # zipfile goes by a file's end, and so cannot tell a truncated model from another file.
        if file.read(2) != b"PK":
            raise ModelError(f"{path} is not a har model file")
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive, path)
        except _DAMAGE as error:
            raise ModelError(f"the model {path} is truncated or damaged: {error}") from error


def _check_size(path: Path | str, size: int, limit: int) -> None:
    if size > limit:
        raise ModelError(
            f"{path} is too large for a model: {size / 2**20:.0f} MB, over the limit of "
            f"{limit / 2**20:.0f} MB"
        )


def _read(archive: zipfile.ZipFile, path: Path) -> Model:
    if HEADER_NAME not in archive.namelist():
        raise ModelError(f"{path} is not a har model file")
    _check_size(path, sum(member.file_size for member in archive.infolist()), MAX_MODEL_BYTES)
    _check_size(f"{path}'s header", archive.getinfo(HEADER_NAME).file_size, _MAX_HEADER_BYTES)
    header = json.loads(archive.read(HEADER_NAME))
    _check_versions(header, path)
    package, name, _ = METHODS[header["method"]]
    place = "pretrained:PretrainedModel" if "network" in header["settings"] else f"model:{name}"
    model: Model = resolve_name(f"{__package__}.{package}.{place}")(
        labels=tuple(header["labels"]),
        settings=dict(header["settings"]),
        arrays={
            member.removesuffix(".npy"): _read_array(archive, member)
            for member in archive.namelist()
            if member != HEADER_NAME
        },
        window_s=float(header["window_s"]),
        joints=tuple(header["joints"]),
        orientations=header["orientations"],
        durations_s={label: float(value) for label, value in header["durations_s"].items()},
        card=dict(header["card"]),
    )
    _check_fields(model)
    model.check()
    return model


def _check_versions(header: dict[str, Any], path: Path) -> None:
    if header.get("format") != FORMAT:
        raise ModelError(f"{path} is not a har model file")
    for kind, supported in (("format", FORMAT_VERSION), ("feature", FEATURE_VERSION)):
        version = header[f"{kind}_version"]
        if version > supported:
            raise ModelError(
                f"{path} has the newer {kind} version {version}, written by har_ros "
                f"{header.get('written_by')}; this one reads version {supported}, so upgrade it"
            )
        if version != supported:
            raise ValueError(f"there is no {kind} version {version}")
    if header["method"] not in METHODS:
        raise ModelError(f"{path} uses the method '{header['method']}', which this release lacks")


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        # Reading to the end is what makes zipfile verify the checksum.
        if member.read(1):
            raise ValueError(f"{name} is longer than its shape")
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise ValueError(f"{name} holds NaN")
    return np.asarray(array)


def _check_fields(model: Model) -> None:
    labels = model.labels
    if len(set(labels)) != len(labels) or not all(isinstance(name, str) for name in labels):
        raise ValueError("its labels are not distinct texts")
    if not set(model.joints) <= set(JOINT_NAMES):
        raise ValueError("it names joints that do not exist")
    if not 0 < model.window_s <= MAX_WINDOW_S:
        raise ValueError(f"its window of {model.window_s} s is out of range")
    if not all(0 <= seconds < math.inf for seconds in model.durations_s.values()):
        raise ValueError("its durations are out of range")
