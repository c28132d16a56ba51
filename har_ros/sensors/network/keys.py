"""The CURVE keys that pair one sender with one robot."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

import zmq

from har_ros.errors import SensorError
from har_ros.files import atomic_path, check_writable

ROBOT, SENDER = "robot", "sender"
_LARGEST_FILE_BYTES = 16_384
_KEY_CHARACTERS = 40


@dataclass(frozen=True, slots=True)
class Keys:
    """One end's Z85 keys. `peers` is the robot's allow-list, or the sender's one robot."""

    public: bytes
    secret: bytes = field(repr=False)
    peers: tuple[bytes, ...]


def key_path(role: str, folder: Path | None = None) -> Path:
    """The key file of `ROBOT` or `SENDER`, by default in the user's configuration folder."""
    configuration = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return (folder or configuration / "har_ros") / f"{role}.key"


def pair(folder: Path | None = None, *, overwrite: bool = False) -> tuple[Path, Path]:
    """Write new keys for a robot and a sender, for their owner's eyes only; return the files."""
    robot_file, sender_file = key_path(ROBOT, folder), key_path(SENDER, folder)
    robot_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in (robot_file, sender_file):
        check_writable(path, overwrite=overwrite)
    robot, sender = zmq.curve_keypair(), zmq.curve_keypair()
    for role, (_, secret), (peer, _) in ((SENDER, sender, robot), (ROBOT, robot, sender)):
        content = {"role": role, "secret": secret.decode(), "peers": [peer.decode()]}
        with atomic_path(key_path(role, folder), overwrite=overwrite) as scratch:
            scratch.touch(mode=0o600, exist_ok=False)
            scratch.write_text(json.dumps(content, indent=2) + "\n", encoding="ascii")
    return robot_file, sender_file


def load_keys(role: str, path: Path | None = None) -> Keys:
    """Read a key file, or raise `SensorError`."""
    path = path or key_path(role)
    if not path.is_file():
        raise SensorError(
            f"there is no key file {path}; run `har pair` on the robot, "
            "and move its sender.key to the sensor's PC"
        )
    # Windows has no such bits: there the user's folder keeps others out.
    if os.name == "posix" and path.stat().st_mode & 0o077:
        raise SensorError(f"other users can read or change {path}; run chmod 600 on it")
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(_LARGEST_FILE_BYTES))
        secret, *peers = (key.encode("ascii") for key in (content["secret"], *content["peers"]))
        if not peers or any(len(key) != _KEY_CHARACTERS for key in (secret, *peers)):
            raise ValueError("keys are missing or cut short")
        public, *_ = map(zmq.curve_public, (secret, *peers))  # which also checks their letters
        written_for = content["role"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, zmq.ZMQError) as e:
        raise SensorError(f"{path} is damaged or is no key file; run `har pair` again") from e
    if written_for != role:
        raise SensorError(f"{path} is the other end's key; this end needs {role}.key")
    return Keys(public, secret, tuple(peers))
