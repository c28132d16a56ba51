"""Keeps the poses around each alert, in the one pass that recognises a recording."""

from collections import deque
from collections.abc import Iterable, Iterator

from har_ros.recognition.safety import Alert
from har_ros.skeleton import Floats, to_ns
from har_ros.tracking import TrackedFrame
from har_ros.views.snapshots import Snapshot, next_snapshot

#: The moments around an alert that are drawn, in seconds from it.
MOMENTS_S = (-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 1.0, 2.0)
#: Enough to reach back from the results, which trail the frames by a block, to an alert's start.
_KEPT_SNAPSHOTS = 600
_NEAR_NS = to_ns(0.25)


class AlertPoses:
    """Holds a minute of frames at most, however long the recordings are.

    Pass each recording's frames through `noting` on their way to `run_tracked`, and `add` alerts.

    Attributes:
        poses: By the alert's id, the pose at each of `MOMENTS_S` at which the person was in view.
    """

    def __init__(self) -> None:
        self.poses: dict[str, dict[float, Floats]] = {}
        self._recent: deque[Snapshot] = deque(maxlen=_KEPT_SNAPSHOTS)
        self._unfinished: list[Alert] = []

    def noting(self, frames: Iterable[TrackedFrame]) -> Iterator[TrackedFrame]:
        """Pass frames on unchanged, and take note of them."""
        self._recent.clear()
        self._unfinished.clear()
        for frame in frames:
            if snapshot := next_snapshot(frame, self._recent[-1] if self._recent else None):
                self._recent.append(snapshot)
                over_ns = snapshot.stamp_ns - to_ns(MOMENTS_S[-1]) - _NEAR_NS
                self._unfinished = [it for it in self._unfinished if it.end_ns >= over_ns]
                for alert in self._unfinished:
                    self._take_pose(alert, snapshot)
            yield frame

    def add(self, alert: Alert) -> None:
        self._unfinished.append(alert)
        for snapshot in self._recent:
            self._take_pose(alert, snapshot)

    def _take_pose(self, alert: Alert, snapshot: Snapshot) -> None:
        """Keep for each moment the last pose up to it, or failing that the first just after it."""
        poses = self.poses.setdefault(alert.id, {})
        if alert.person in snapshot.people:
            for moment_s in MOMENTS_S:
                late_ns = snapshot.stamp_ns - alert.end_ns - to_ns(moment_s)
                if abs(late_ns) <= _NEAR_NS and (late_ns <= 0 or moment_s not in poses):
                    poses[moment_s] = snapshot.poses[snapshot.people.index(alert.person)]
