"""What travels over the network link, and its addresses.

A sender's report has two parts: a JSON header, and its frame's bodies as little-endian records.
The robot answers each with `ANSWER`. Times are nanoseconds on each end's own steady clock.
"""

import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from har_ros.errors import SensorError
from har_ros.sensors.source import State, Status
from har_ros.skeleton import JOINT_COUNT, MAX_BODIES, Frame
from har_ros.skeleton.messages import SkeletonMessages, checked_pose

VERSION = 1
DEFAULT_PORT = 5757
#: A full frame takes 11 kB.
MAX_REPORT_BYTES = 32_768
#: The robot's clock, and whether it knows the sender's clock well enough to take frames.
ANSWER = struct.Struct("<q?")

_BODY = np.dtype(
    [
        ("ids", "<u8"),
        ("positions", "<f4", (JOINT_COUNT, 3)),
        ("orientations", "<f4", (JOINT_COUNT, 4)),
        ("measured", "u1", JOINT_COUNT),
        ("confidence", "<f4", JOINT_COUNT),
    ]
)
_LONGEST_TEXT = 500
_MOST_COUNTERS = 16
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True, slots=True)
class SenderReport:
    """A sender's state, with a frame if it has a new one.

    Attributes:
        echo_ns: The robot's clock in its last answer, and the sender's when that arrived.
    """

    sent_ns: int
    status: Status
    frame: Frame | None = None
    echo_ns: tuple[int, int] | None = None


def split_address(address: str) -> tuple[str, int]:
    """The host and port of `HOST`, `HOST:PORT` or `[IPV6]:PORT`."""
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.netloc == address and "@" not in address:
            return parts.hostname, DEFAULT_PORT if parts.port is None else parts.port
    except ValueError:
        pass
    raise SensorError(f"{address!r} is not an address; write HOST or HOST:PORT")


def endpoint(host: str, port: int) -> str:
    """ZeroMQ's name for a host and port."""
    return f"tcp://[{host}]:{port}" if ":" in host else f"tcp://{host}:{port}"


def encode(report: SenderReport) -> list[bytes]:
    """The parts of a message. Labels and subjects stay behind."""
    status, frame = report.status, report.frame
    header: dict[str, Any] = {
        "version": VERSION,
        "sent_ns": report.sent_ns,
        "echo_ns": report.echo_ns,
        "state": status.state.value,
        "detail": " ".join(status.detail.split())[:_LONGEST_TEXT],
        "counters": dict(status.counters),
        "recorded": status.recorded,
        "frame": None,
    }
    bodies = np.zeros(len(frame.ids) if frame else 0, _BODY)
    if frame:
        pose = frame.sensor_pose
        header["frame"] = {
            "stamp_ns": frame.stamp_ns,
            "layout": frame.layout,
            "frame_id": frame.frame_id,
            "floor": frame.floor,
            "pose": pose and (pose.fixed_frame, (*pose.position, *pose.orientation), pose.stale),
        }
        bodies["ids"] = frame.ids
        for name in ("positions", "orientations", "measured", "confidence"):
            bodies[name] = getattr(frame.bodies, name)
    return [json.dumps(header).encode(), bodies.tobytes()]


def decode(parts: Sequence[bytes]) -> SenderReport:
    """The report in a message, or `SensorError` for anything else."""
    try:
        text, records = parts
        header = json.loads(text)
        if header["version"] != VERSION:
            raise SensorError("the sender runs another version of har_ros; update both ends")
        if len(header["counters"]) > _MOST_COUNTERS:
            raise ValueError("too many counters")
        counters = {_text(name): _integer(count) for name, count in header["counters"].items()}
        state, detail = State(header["state"]), _text(header["detail"])
        echo = header["echo_ns"]
        return SenderReport(
            _integer(header["sent_ns"]),
            Status(state, detail, counters, bool(header["recorded"])),
            None if header["frame"] is None else _frame(header["frame"], records),
            None if echo is None else (_integer(echo[0]), _integer(echo[1])),
        )
    except _MALFORMED as error:
        raise SensorError("the sender's message is malformed") from error


def _frame(header: Any, records: bytes) -> Frame:
    bodies = np.frombuffer(records, _BODY)
    if len(bodies) > MAX_BODIES:
        raise ValueError("too many bodies")
    # Shaped like a SkeletonFrame, so that it is checked and cleaned as a topic's frames are.
    stamp = SimpleNamespace(sec=0, nanosec=_integer(header["stamp_ns"]))
    message = SimpleNamespace(
        header=SimpleNamespace(stamp=stamp, frame_id=_text(header["frame_id"])),
        layout=_text(header["layout"]),
        floor=np.array([float(value) for value in header["floor"] or ()]),
        fixed_frame="",
        **{name: bodies[name].ravel() for name in _BODY.names or ()},
    )
    frame = SkeletonMessages().frame(message)
    if header["pose"] is None:
        return frame
    fixed_frame, values, stale = header["pose"]
    pose = checked_pose(_text(fixed_frame), [float(value) for value in values], bool(stale))
    return replace(frame, sensor_pose=pose)


def _integer(value: Any) -> int:
    if type(value) is not int or abs(value) >= 2**63:
        raise ValueError("not a 64-bit integer")
    return value


def _text(value: Any) -> str:
    if not value.isprintable() or len(value) > _LONGEST_TEXT:
        raise ValueError("not a line of text")
    return str(value)
