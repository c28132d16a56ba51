"""Keeping what has been said, and what is still to be sent, across a restart."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar, get_origin

from har_ros.care.messages.blind_spell import BlindSpell
from har_ros.care.messages.outbox import Waiting
from har_ros.care.messages.schedule import Told
from har_ros.errors import HarError
from har_ros.files import keep_damaged, write_private

_VERSION = 1
_Record = TypeVar("_Record", Told, BlindSpell, Waiting)


@dataclass(slots=True)
class SavedMessages:
    told: dict[str, Told] = field(default_factory=dict)
    blind: BlindSpell = field(default_factory=BlindSpell)
    waiting: dict[str, list[Waiting]] = field(default_factory=dict)


def load(path: Path) -> SavedMessages:
    """What was saved. A file that cannot be read is set aside, and raises `HarError`."""
    try:
        saved = json.loads(path.read_bytes())
        if saved["version"] != _VERSION:
            raise ValueError("it is of another version")
        return SavedMessages(
            {incident: _record(Told, row) for incident, row in saved["told"].items()},
            _record(BlindSpell, saved["blind"]),
            {to: [_record(Waiting, row) for row in rows] for to, rows in saved["waiting"].items()},
        )
    except (FileNotFoundError, NotADirectoryError):
        return SavedMessages()
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, OSError) as error:
        fault = (
            f"cannot read {path} ({type(error).__name__}: {error}), so open alerts are sent again"
        )
        try:
            fault += f"; {keep_damaged(path)}"
        except OSError as second:
            fault += f"; it cannot be set aside: {second.strerror}"
        raise HarError(fault) from error


def save(path: Path, saved: SavedMessages) -> None:
    try:
        write_private(path, json.dumps({"version": _VERSION, **asdict(saved)}))
    except OSError as error:
        raise HarError(f"cannot save to {path}, so a restart loses messages: {error}") from error


def _record(kind: type[_Record], row: dict[str, Any]) -> _Record:
    """The row as a record, with each value in its field's type."""
    types: dict[str, Any] = {f.name: get_origin(f.type) or f.type for f in fields(kind)}
    return kind(**{name: as_type(row[name]) for name, as_type in types.items()})
