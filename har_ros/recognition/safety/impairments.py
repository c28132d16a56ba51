"""The reasons why a fall could go unseen: no frames at all, or frames that are not good enough."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from har_ros.recognition.safety.observing.doubts import Doubt
from har_ros.recognition.safety.open_alerts import Matter
from har_ros.recognition.safety.records import IMPAIRED, SENSOR_LOST, Alert
from har_ros.skeleton import Step, to_ns
from har_ros.tracking import TrackedFrame

OUT_OF_ORDER = Doubt(
    "stamps keep stepping back, as when two programs publish skeletons; stop one, or give each "
    "sensor its own namespace"
)
TOO_FEW_FRAMES = Doubt(
    "fewer than 3 frames a second arrive; raise the sensor's rate, or relieve the CPU"
)
SLOW_STAMPS = "the stamps advance far more slowly than time does; check the sensor's clock"

_SLOWEST_STEP_NS = to_ns(1 / 3) + 1
#: A cause that was reported must be gone for twice this long to be over.
_LASTING_NS = to_ns(2)
#: People are measured five times a second, so a cause holds this long after it was last found.
_HOLD_NS = to_ns(0.3)


@dataclass(slots=True, eq=False, kw_only=True)
class Outage(Matter):
    """No frames arrive.

    Attributes:
        counted_ns: How much of it the monitor's clock has counted.
    """

    counted_ns: int = 0

    @classmethod
    def among(cls, alerts: Iterable[Alert]) -> "Outage | None":
        """The outage that an open alert is about, if any."""
        lost = (alert for alert in alerts if alert.kind == SENSOR_LOST)
        return next((cls(since_ns=0, incident=a.incident, alert_id=a.id) for a in lost), None)


@dataclass(slots=True, eq=False, kw_only=True)
class Impairment(Matter):
    """Frames arrive, but a fall could go unseen.

    Attributes:
        level_ns: Rises while the cause is there, and falls more slowly while it is not.
        patience_ns: The level at which it is confirmed.
    """

    found_ns: int
    level_ns: int = 0
    patience_ns: int = _LASTING_NS
    confirmed: bool = False


class Impairments:
    """Keeps causes that come and go from flooding a carer.

    Args:
        due_s: A cause is confirmed in under this time, however short it is.

    Attributes:
        all: By the sentence that names the cause.
    """

    def __init__(self, open_alerts: Iterable[Alert], due_s: float) -> None:
        self._most_patience_s = max(due_s - 0.5, due_s / 2)
        self.all = {
            alert.detail: Impairment(
                since_ns=0,
                found_ns=0,
                level_ns=_LASTING_NS,
                incident=alert.incident,
                alert_id=alert.id,
            )
            for alert in open_alerts
            if alert.kind == IMPAIRED
        }
        self._was_slow = False

    def find(self, cause: str, now_ns: int) -> Impairment:
        """Note that a cause is there now."""
        impairment = self.all.setdefault(cause, Impairment(since_ns=now_ns, found_ns=now_ns))
        impairment.found_ns = now_ns
        return impairment

    def see(
        self, frame: TrackedFrame, doubts: Sequence[Doubt], now_ns: int, step_ns: int
    ) -> list[Impairment]:
        """Take in a frame, and the doubts about the people in it. Returns those that are over."""
        causes = list(doubts)
        if frame.raw.blind_reason:
            causes.append(Doubt(frame.raw.blind_reason))
        if frame.out_of_order:
            causes.append(OUT_OF_ORDER)
        # One long step is a pause. An empty room needs few frames.
        slow = frame.step is Step.RESTART or step_ns > _SLOWEST_STEP_NS
        if slow and self._was_slow and frame.people and not frame.out_of_order:
            causes.append(TOO_FEW_FRAMES)
        self._was_slow = slow and step_ns > 0
        for cause in causes:
            patience_s = min(cause.patience_s, self._most_patience_s)
            self.find(cause.text, now_ns).patience_ns = to_ns(patience_s)

        over = []
        for text, impairment in list(self.all.items()):
            if now_ns - impairment.found_ns > _HOLD_NS:
                # Trackers keep losing someone on the floor, so an empty room clears little.
                slowing = 1 if frame.people else max(impairment.patience_ns // _LASTING_NS, 1)
                impairment.level_ns -= step_ns // (2 * slowing)
            else:
                impairment.level_ns += min(step_ns, impairment.patience_ns // 2)
                impairment.confirmed |= impairment.level_ns >= impairment.patience_ns
            if impairment.confirmed:
                impairment.level_ns = min(impairment.level_ns, _LASTING_NS)
            if impairment.level_ns < 0:
                over.append(self.all.pop(text))
        return over
