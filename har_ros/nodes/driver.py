"""The `driver` node: publishes `skeletons` from a sensor, a recording or the simulated scene."""

import sys
import threading
from collections.abc import Callable, Sequence

from har_ros.errors import HarError
from har_ros.extras import require_extra
from har_ros.nodes import parameters, process
from har_ros.nodes.node import ERROR, OK, WARN, HarNode, explain
from har_ros.nodes.replay import Replay
from har_ros.nodes.skeleton_publisher import SkeletonPublisher
from har_ros.nodes.stage import DELIVERY_TIMEOUT
from har_ros.nodes.topic_bridge import TopicBridge
from har_ros.sensors import Source, State, Status
from har_ros.sensors.sources import SOURCES, DeviceSource, ImageTopics, ReplayedSource, TopicSource

_READ_TIMEOUT_S = 0.25


class DriverNode(HarNode):
    def __init__(self) -> None:
        super().__init__("driver", parameters.DRIVER)

    def configure(self) -> None:
        self._kind: str = self.value("source")
        self._source = SOURCES[self._kind]
        self.get_logger().info(f"source {self._kind}")
        if isinstance(self._source, ReplayedSource):
            if self.value("loop") and self.value("lossless"):
                raise HarError("a lossless replay ends with its recording; leave loop false")
            self._frames = self._source.open(self.value)
        elif self.value("lossless") or self.value("publish_clock"):
            raise HarError(f"lossless and publish_clock are for replays, not source {self._kind}")

    def activate(self) -> None:
        self._live: Source | TopicBridge | None = None
        self._replay: Replay | None = None
        self._subscribe: Callable[[], None] = lambda: None
        self._logged: tuple[State, str] | None = None
        if self._source is None:
            return
        self._publisher = SkeletonPublisher(self)
        match self._source:
            case ReplayedSource():
                replay = self._replay = Replay(self, self._frames, self._publisher)
                self._in_thread(lambda: self._play(replay), replay.stop)
            case TopicSource():
                self._live = TopicBridge(self, self._publisher, self._source)
            case DeviceSource():
                self._poll(self._source.open(self.value, self.now_ns))
            case ImageTopics():
                require_extra("camera")
                from har_ros.nodes.image_bridge import ImageBridge

                self._poll(bridge := ImageBridge(self))
                self._subscribe = bridge.subscribe

    def tick(self, whole_second: bool) -> None:
        if not self._live:
            return
        self._subscribe()
        status = self._live.status
        # People come and go all day, and a log on disk must not become a diary of that.
        state = State.TRACKING if status.state.sees else status.state
        if (state, status.detail) != self._logged:
            self._logged = state, status.detail
            if state.sees and not status.detail:
                self.get_logger().info("frames arrive")
            elif state is not State.STARTING:
                self.get_logger().warning(status.detail if state.sees else _summary(status))

    def health(self) -> tuple[bytes, str, dict[str, object]]:
        values: dict[str, object] = {"source": self._kind}
        if self._replay:
            return OK, self._replay.state, values | {"state": self._replay.state}
        if not self._live:
            return OK, "another tracker publishes skeletons", values
        status = self._live.status
        level = OK if status.state.sees else WARN if status.state is State.STARTING else ERROR
        if not status.state.sees:
            self.people = 0
        elif status.detail:
            level = WARN
        return level, _summary(status), {**values, "state": status.state.value, **status.counters}

    def _in_thread(self, work: Callable[[], None], stop: Callable[[], None]) -> None:
        """Work until deactivation. A failure ends the process, for its launcher to deal with."""

        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self.get_logger().error(explain(error))
                self.finish(1)

        thread = threading.Thread(target=guarded, name="source")
        thread.start()
        self.until_deactivate.callback(thread.join)
        self.until_deactivate.callback(stop)

    def _poll(self, source: Source) -> None:
        self._live, stopping = source, threading.Event()
        self._in_thread(lambda: self._relay(source, stopping), stopping.set)

    def _play(self, replay: Replay) -> None:
        if replay.play():
            self._publisher.skeletons.wait_for_all_acked(DELIVERY_TIMEOUT)
            self.get_logger().info(f"replayed {self._publisher.sequence} frames")
            self.finish(0)

    def _relay(self, source: Source, stopping: threading.Event) -> None:
        try:
            while not stopping.is_set():
                if frame := source.read(_READ_TIMEOUT_S):
                    self._publisher.send(frame, replayed=source.status.recorded)
        finally:
            source.close()


def _summary(status: Status) -> str:
    return f"{status.state.value}: {status.detail}" if status.detail else status.state.value


def main(argv: Sequence[str] | None = None) -> int:
    return process.run([DriverNode], argv)


if __name__ == "__main__":
    sys.exit(main())
