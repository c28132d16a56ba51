"""Collects what a carer's page needs, in the one pass that recognises a recording."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from har_ros.recognition import Event
from har_ros.recognition.safety import Alert
from har_ros.skeleton import MAX_STEP_NS, Floats, Span, mid_hip, to_ns
from har_ros.tracking import TrackedFrame
from har_ros.tracking.posture import postures
from har_ros.tracking.rises import RiseTimer
from har_ros.views.snapshots import Snapshot, next_snapshot

#: The moments around an alert that are drawn, in seconds from it.
MOMENTS_S = (-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 1.0, 2.0)
#: Enough to reach back from the results, which trail the frames by a block, to an alert's start.
_KEPT_SNAPSHOTS = 600
_NEAR_NS = to_ns(0.25)


@dataclass
class PersonLog:
    """When one person was in view, what they did, and when they got up."""

    in_view: list[Span] = field(default_factory=list)
    activities: list[Span] = field(default_factory=list)
    timer: RiseTimer = field(default_factory=RiseTimer)

    @property
    def in_view_ns(self) -> int:
        return sum(span.end_ns - span.start_ns for span in self.in_view)


class Incident(NamedTuple):
    """An alert, and the person's pose at each of `MOMENTS_S` at which they were in view."""

    alert: Alert
    poses: dict[float, Floats]


class DayLog:
    """One recording's day. It holds a minute of frames at most, however long the recording is.

    Pass the frames through `noting` on their way to `run_tracked`, and `add` each result.
    """

    def __init__(self, name: str, person_name: Callable[[int], str] = str) -> None:
        self.name, self.person_name = name, person_name
        self.people: dict[int, PersonLog] = {}
        self.incidents: list[Incident] = []
        #: When the sensor gave frames.
        self.recorded: list[Span] = []
        self._recent: deque[Snapshot] = deque(maxlen=_KEPT_SNAPSHOTS)
        self._unfinished: list[Incident] = []
        self._present: dict[int, PersonLog] = {}

    def noting(self, frames: Iterable[TrackedFrame]) -> Iterator[TrackedFrame]:
        """Pass frames on unchanged, and take note of them."""
        for frame in frames:
            if snapshot := next_snapshot(frame, self._recent[-1] if self._recent else None):
                self._note(snapshot)
            yield frame
        for person in self._present.values():
            person.timer.finish()

    def add(self, result: Event | Alert) -> None:
        """Take one of the pipeline's results."""
        if isinstance(result, Alert):
            incident = Incident(result, {})
            self.incidents.append(incident)
            self._unfinished.append(incident)
            for snapshot in self._recent:
                _take_pose(incident, snapshot)
        elif result.end_ns is not None:
            person = self.people.setdefault(result.person, PersonLog())
            person.activities.append(Span(result.start_ns, result.end_ns, result.label))

    def _note(self, snapshot: Snapshot) -> None:
        now_ns = snapshot.stamp_ns
        self._recent.append(snapshot)
        _extend(self.recorded, now_ns)
        heights = mid_hip(snapshot.poses)[:, 2].tolist()
        stances = postures(snapshot.poses, snapshot.floor_z)
        for id_, hip_z, posture in zip(snapshot.people, heights, stances, strict=True):
            if id_ not in self._present:
                self._present[id_] = self.people.setdefault(id_, PersonLog())
            _extend(self._present[id_].in_view, now_ns)
            self._present[id_].timer.see(now_ns, hip_z, posture)
        for id_, person in list(self._present.items()):
            if abs(now_ns - person.in_view[-1].end_ns) > MAX_STEP_NS:
                self._present.pop(id_).timer.finish()
        last_ns = to_ns(MOMENTS_S[-1]) + _NEAR_NS
        self._unfinished = [it for it in self._unfinished if now_ns - it.alert.end_ns <= last_ns]
        for incident in self._unfinished:
            _take_pose(incident, snapshot)


def _extend(spans: list[Span], stamp_ns: int) -> None:
    if spans and 0 <= stamp_ns - spans[-1].end_ns <= MAX_STEP_NS:
        spans[-1] = Span(spans[-1].start_ns, stamp_ns, "")
    else:
        spans.append(Span(stamp_ns, stamp_ns, ""))


def _take_pose(incident: Incident, snapshot: Snapshot) -> None:
    """Keep for each moment the last pose up to it, or failing that the first just after it."""
    alert, poses = incident
    if alert.person in snapshot.people:
        for moment_s in MOMENTS_S:
            late_ns = snapshot.stamp_ns - alert.end_ns - to_ns(moment_s)
            if abs(late_ns) <= _NEAR_NS and (late_ns <= 0 or moment_s not in poses):
                poses[moment_s] = snapshot.poses[snapshot.people.index(alert.person)]
