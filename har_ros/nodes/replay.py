"""Plays a recording for the driver: at its own pace, or as fast as the nodes can take it."""

import threading
import time
from collections.abc import Callable, Iterator

from har_ros.errors import HarError, RecordingError
from har_ros.msg import ReplayProgress
from har_ros.nodes import qos
from har_ros.nodes.node import HarNode
from har_ros.nodes.skeleton_publisher import SkeletonPublisher
from har_ros.skeleton import MAX_STEP_NS, NS_PER_S, Frame

#: How long a paced replay waits for the stages, at its start and at its end.
_PATIENCE_S = 3.0
#: A lossless replay fails once a stage has said nothing for this long.
_SILENCE_S = 30.0
_POLL_S = 0.1
_FRAME_S = 1 / 30
_READ_SKELETONS = frozenset({"features", "safety"})


class _Stopped(Exception):
    """The driver is being deactivated."""


class Replay:
    """One run through a recording, or one after another. `play` is for a thread of its own."""

    def __init__(
        self, node: HarNode, frames: Callable[[], Iterator[Frame]], publisher: SkeletonPublisher
    ) -> None:
        self._node, self._frames, self._publisher = node, frames, publisher
        self._lossless, self._rate = node.value("lossless"), node.value("rate")
        self._stages, self._topics = node.names("stages"), node.names("wait_for")
        self._reports: dict[str, ReplayProgress] = {}
        self._heard_at: dict[str, float] = {}
        self._news = threading.Condition()
        self._stopping = threading.Event()
        self._due = 0.0
        #: What it is doing, for /diagnostics.
        self.state = "waiting"
        node.listen(ReplayProgress, "replay_progress", self._on_report, qos.REPORTS)

    def stop(self) -> None:
        self._stopping.set()
        with self._news:
            self._news.notify()

    def play(self) -> bool:
        """Play to the end and return True, or False if stopped. Raises `HarError`."""
        try:
            self._await_subscribers()
            self.state, self._due = "replaying", time.monotonic()
            self._play_once()
            while self._node.value("loop"):
                self._play_once()
            self._await_delivery()
        except _Stopped:
            return False
        return True

    def _play_once(self) -> None:
        # One frame is held back, so that the last can be marked, also before a damaged end.
        frames = self._frames()
        held, step_s = next(frames), _FRAME_S
        newest_ns = held.stamp_ns
        try:
            for frame in frames:
                self._send(held, step_s, last=False)
                step_ns = frame.stamp_ns - newest_ns
                jumped_back = step_ns < -MAX_STEP_NS
                step_s = _FRAME_S if jumped_back else max(step_ns, 0) / NS_PER_S
                held = frame
                newest_ns = frame.stamp_ns if jumped_back else max(newest_ns, frame.stamp_ns)
        except RecordingError:
            self._send(held, step_s, last=True)
            self._await_delivery()
            raise
        self._send(held, step_s, last=True)

    def _send(self, frame: Frame, step_s: float, *, last: bool) -> None:
        if self._lossless:
            self._await_stages(
                lambda report: self._publisher.sequence - report.sequence < qos.LOSSLESS_WINDOW
            )
        else:
            # After a stall it goes on from where it was, with no burst to catch up.
            now = time.monotonic()
            self._due = max(self._due + step_s / self._rate, now - _POLL_S)
            self._stopping.wait(self._due - now)
        if self._stopping.is_set():
            raise _Stopped
        self._publisher.send(frame, replayed=True, last=last)

    def _await_subscribers(self) -> None:
        started = logged = time.monotonic()
        with self._news:
            while missing := self._missing(impatient=time.monotonic() - started > _PATIENCE_S):
                if time.monotonic() - logged > 2 * _PATIENCE_S:
                    logged = time.monotonic()
                    self._node.get_logger().info(f"waiting for {', '.join(missing)}")
                self._wait()

    def _missing(self, *, impatient: bool) -> list[str]:
        subscribed = {topic for report in self._reports.values() for topic in report.subscribed}
        readers = self._publisher.skeletons.get_subscription_count()
        if readers:
            subscribed.add("skeletons")
        missing = [f"a subscriber on {name}" for name in self._topics if name not in subscribed]
        for stage in self._stages:
            if stage not in self._reports:
                missing += [f"the {stage} node"] if self._lossless or not impatient else []
            elif self._lossless and not self._reports[stage].lossless:
                raise HarError(f"the {stage} node may drop frames; start it with lossless:=true")
        # A stage's report can arrive before its subscription is discovered.
        if not impatient and readers < len(_READ_SKELETONS.intersection(self._stages)):
            missing.append("the nodes to subscribe to skeletons")
        return missing

    def _await_delivery(self) -> None:
        def done(report: ReplayProgress) -> bool:
            return bool(report.finished and report.sequence == self._publisher.sequence)

        if self._lossless:
            self._await_stages(done)
            return
        deadline = time.monotonic() + _PATIENCE_S
        with self._news:
            while time.monotonic() < deadline and not all(map(done, self._reports.values())):
                self._wait()
            self._raise_errors()

    def _await_stages(self, ready: Callable[[ReplayProgress], bool]) -> None:
        with self._news:
            while True:
                self._raise_errors()
                late = [stage for stage in self._stages if not ready(self._reports[stage])]
                if not late:
                    return
                if time.monotonic() - self._heard_at[late[0]] > _SILENCE_S:
                    raise HarError(f"the {late[0]} node has stopped in the middle of the replay")
                self._wait()

    def _raise_errors(self) -> None:
        for stage, report in self._reports.items():
            if report.error and stage in self._stages:
                raise HarError(f"the {stage} node failed: {report.error}")

    def _wait(self) -> None:
        self._news.wait(_POLL_S)
        if self._stopping.is_set():
            raise _Stopped

    def _on_report(self, report: ReplayProgress) -> None:
        if report.sequence > self._publisher.sequence:  # about an earlier replay
            report.sequence, report.finished, report.error = 0, False, ""
        with self._news:
            self._reports[report.stage], self._heard_at[report.stage] = report, time.monotonic()
            self._news.notify()
