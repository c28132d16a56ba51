"""Where messages go. An address is an Apprise URL, which is a secret: no error repeats it."""

import hashlib
import logging
import re
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from har_ros.care.messages.wording import Message
from har_ros.errors import HarError
from har_ros.recordings.folders import open_text

_MAX_ADDRESSES, _MAX_CHARACTERS = 32, 2**16
_MQTT_AT_LEAST_ONCE = 1
_REASONS: ContextVar[list[str]] = ContextVar("reasons")


def _keep_reason(record: logging.LogRecord) -> bool:
    """Hand Apprise's warnings to the sending thread, and keep them out of every log."""
    if record.levelno >= logging.WARNING:
        _REASONS.get([]).append(record.getMessage())
    return False


# Apprise's own capture adds and removes handlers, which loses lines when two threads send at once.
logging.getLogger("apprise").addFilter(_keep_reason)


@dataclass(frozen=True, slots=True)
class Address:
    """One line of a file. `name` says which, and is safe to show."""

    name: str
    url: str = field(repr=False)

    @property
    def key(self) -> str:
        """The same wherever the line moves, and safe to store."""
        return hashlib.sha256(self.url.encode()).hexdigest()[:16]

    def check(self) -> None:
        """Raise `HarError` unless Apprise can use it. Nothing is sent."""
        self._connect()

    def send(self, message: Message) -> None:
        """Return once the service has taken the message, or raise `HarError`."""
        # A new connection each time: one that failed could still deliver what it holds, twice.
        sender = self._connect()
        kind = "warning" if message.urgent else "info"
        _REASONS.set(reasons := list[str]())
        if not sender.notify(message.body, message.title, kind, body_format="text"):
            reason = self._without_secrets(next(iter(reasons), "it gave no reason"))
            raise HarError(f"{self.name} cannot be reached: {reason}")

    def _connect(self) -> Any:
        try:
            import apprise

            # With a time limit, Apprise sends from a shared pool, which hung services could fill.
            asset = apprise.AppriseAsset(app_id="har_ros", app_desc="har_ros", service_timeout=0)
        except (ImportError, AttributeError) as error:
            raise HarError("messages need: pip install 'apprise>=2.5' 'paho-mqtt>=2.1'") from error
        service: Any = None
        if len(self.url.split()) == 1 or self.url.count("://") == 1:
            service = apprise.Apprise.instantiate(self.url, asset)
        if service is None:
            raise HarError(
                f"{self.name} is not one URL that Apprise can use; docs/messages.md has examples"
            )
        if hasattr(service, "qos"):
            # At Apprise's default of 0, a broker that refuses the password looks like success.
            service.qos = max(service.qos, _MQTT_AT_LEAST_ONCE)
        return apprise.Apprise(service, asset=asset)

    def _without_secrets(self, text: str) -> str:
        rest = self.url.partition("://")[2]
        parts = [part.lower() for part in re.findall(r"\w{3,}", f"{rest} {unquote(rest)}")]
        return " ".join(
            "..." if any(part in word.lower() for part in parts) else word for word in text.split()
        )


def refuse_url(file_name: str) -> None:
    """Raise `HarError` if a URL was given where the name of a file belongs."""
    if re.match(r"\s*[\w+.-]{2,}:/", file_name):
        raise HarError("a URL holds secrets: put it in a file, and name the file")


def read_addresses(path: Path) -> list[Address]:
    """The addresses in a file, one a line. Lines that start with `#` are comments."""
    refuse_url(str(path))
    with open_text(path.expanduser()) as file:
        text = file.read(_MAX_CHARACTERS + 1)
    found: dict[str, Address] = {}
    for number, line in enumerate(text.splitlines(), 1):
        if url := re.sub(r"(^|\s)#(\s.*)?$|^#.*", "", line.strip()).strip().strip("'\""):
            found.setdefault(url, Address(f"line {number} of {path.name}", url))
    if len(found) > _MAX_ADDRESSES or len(text) > _MAX_CHARACTERS:
        raise HarError(f"{path} is too long; give at most {_MAX_ADDRESSES} addresses, in 64 kB")
    if not found:
        raise HarError(f"{path} lists no address; write one Apprise URL on each line")
    return list(found.values())
