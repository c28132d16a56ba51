"""What every live source offers to the driver node and to `har send`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Protocol

from har_ros.skeleton import Frame


class State(Enum):
    """Why frames do or do not arrive."""

    STARTING = "starting"
    TRACKING = "tracking"
    EMPTY_ROOM = "empty_room"
    BLIND = "blind"
    NO_SENSOR = "no_sensor"
    UNPLUGGED = "unplugged"
    READ_ERROR = "read_error"
    NO_SENDER = "no_sender"

    @property
    def sees(self) -> bool:
        """Whether frames are arriving, with or without people in them."""
        return self in (State.TRACKING, State.EMPTY_ROOM)

    @classmethod
    def of(cls, frame: Frame) -> "State":
        """The state of a source that has just given this frame."""
        if frame.blind_reason:
            return cls.BLIND
        return cls.TRACKING if frame.ids else cls.EMPTY_ROOM


@dataclass(frozen=True, slots=True)
class Status:
    """A source's health.

    Attributes:
        detail: One line with the cause and the fix.
        recorded: The frames come from a recording, so their alerts must not be stored.
    """

    state: State
    detail: str = ""
    counters: Mapping[str, int] = field(default_factory=dict)
    recorded: bool = False

    @classmethod
    def of(cls, frame: Frame) -> "Status":
        """The status of a source that has just given this frame."""
        return cls(State.of(frame), frame.blind_reason)


class Source(Protocol):
    """A live source, which reconnects by itself. Call `read` and `close` from one thread.

    Its constructor raises `SensorError` for a set-up that can never work. Later faults raise
    nothing and show in `status`, which any thread may read.
    """

    @property
    def status(self) -> Status: ...

    def read(self, timeout_s: float) -> Frame | None:
        """The next frame, stamped on the local clock, or None if none came in time."""

    def close(self) -> None:
        """Release the device or the socket."""
