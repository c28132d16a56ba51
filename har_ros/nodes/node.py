"""What all the nodes share: the lifecycle, parameters, a steady tick and /diagnostics."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import SetParametersResult
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile

from har_ros.errors import HarError
from har_ros.nodes import qos
from har_ros.nodes.parameters import Setting

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
TICK_S = 0.25
_TICKS_PER_REPORT = 4
#: A fault shows in /diagnostics for this long, and is logged no more often.
_FAULT_S = 5.0
_SUCCESS, _FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE


class HarNode(LifecycleNode):
    """A lifecycle node whose subclasses fill in `configure` and `activate`.

    Each registers its own undoing, on `until_cleanup` and `until_deactivate`, so a transition
    that fails half way leaves nothing behind.
    """

    def __init__(self, name: str, settings: Sequence[Setting]) -> None:
        super().__init__(name, namespace="har")
        #: Ends the process with an exit code. Any thread may call it.
        self.finish: Callable[[int], None] = sys.exit
        self.until_cleanup, self.until_deactivate = ExitStack(), ExitStack()
        self.configured = self.active = False
        self.counts: Counter[str] = Counter()
        self.people = 0
        self._settings = {setting.name: setting for setting in settings}
        for setting in settings:
            setting.declare(self)
        self.add_on_set_parameters_callback(self._on_set_parameters)
        self._failure = ""
        self._faults: dict[str, tuple[float, bytes, str]] = {}
        self._logged_at: dict[str, float] = {}
        self._ticks = 0
        self._rate_mark = (time.monotonic(), 0)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", qos.REPORTS)

    def configure(self) -> None:
        """Load what the parameters name, or raise `HarError`."""

    def activate(self) -> None:
        """Start taking and publishing frames."""

    def tick(self, whole_second: bool) -> None:
        """Called four times a second while active."""

    def change(self, values: dict[str, Any]) -> None:
        """Apply new values of live parameters, or raise `HarError` and change nothing."""

    def health(self) -> tuple[bytes, str, dict[str, object]]:
        """The level, summary and values for /diagnostics while active."""
        raise NotImplementedError

    def value(self, name: str) -> Any:
        return self.get_parameter(name).value

    def names(self, name: str) -> tuple[str, ...]:
        """A parameter that lists names, without the empty one that stands for none."""
        return tuple(filter(None, self.value(name)))

    def now_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def soon(self, work: Callable[[], None]) -> None:
        """Have the executor's thread do something. Any thread may ask."""
        assert self.executor, "the node is not being spun"
        self.executor.create_task(work)

    def state_folder(self) -> Path | None:
        """This node's own folder under `state_dir`, if there is one."""
        root = self.value("state_dir")
        return Path(root).expanduser() / self.get_fully_qualified_name()[1:] if root else None

    def advertise(
        self, message_type: Any, topic: str, profile: QoSProfile, until: ExitStack
    ) -> Publisher:
        publisher = self.create_publisher(message_type, topic, profile)
        until.callback(self.destroy_publisher, publisher)
        return publisher

    def listen(
        self, message_type: Any, topic: str, callback: Callable[[Any], None], profile: QoSProfile
    ) -> None:
        """Subscribe until deactivation."""
        subscription = self.create_subscription(message_type, topic, callback, profile)
        self.until_deactivate.callback(self.destroy_subscription, subscription)

    def fault(self, kind: str, text: str, level: bytes = WARN, count: int = 1) -> None:
        """Count something that went wrong, show it in /diagnostics, and log it now and then."""
        now = time.monotonic()
        self.counts[kind] += count
        self._faults = self._faults | {kind: (now, level, text)}
        if now - self._logged_at.get(kind, -_FAULT_S) >= _FAULT_S:
            self._logged_at[kind] = now
            if level == ERROR:
                self.get_logger().error(text)
            else:
                self.get_logger().warning(text)

    def autostart(self) -> bool:
        """Become active unless told not to. False if that failed, for a reason already logged."""
        return not self.value("autostart") or (
            self.trigger_configure() == _SUCCESS and self.trigger_activate() == _SUCCESS
        )

    def close(self) -> None:
        """Wind down from any state, for the end of the process."""
        self._release()
        self.destroy_node()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.configured = self._attempt(self.configure, self.until_cleanup)
        return _SUCCESS if self.configured else _FAILURE

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = self._attempt(self.activate, self.until_deactivate)
        if self.active:
            self.get_logger().info("ready")
        return _SUCCESS if self.active else _FAILURE

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = False
        self.until_deactivate.close()
        return _SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._release()
        return _SUCCESS

    on_shutdown = on_error = on_cleanup

    def _release(self) -> None:
        self.configured = self.active = False
        self.until_deactivate.close()
        self.until_cleanup.close()

    def _attempt(self, step: Callable[[], None], undo: ExitStack) -> bool:
        try:
            step()
        except Exception as error:  # rclpy would swallow it without a word
            self._failure = explain(error)
            self.get_logger().error(f"cannot {step.__name__}: {self._failure}")
            undo.close()
            return False
        self._failure = ""
        return True

    def _on_set_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            ours = [p for p in parameters if p.name in self._settings]
            values = {p.name: self._settings[p.name].checked(p.value) for p in ours}
            if self.configured and values:
                if fixed := [name for name in values if not self._settings[name].live]:
                    raise HarError(f"{fixed[0]} is read on configure; clean the node up first")
                self.change(values)
        except (HarError, OSError) as error:
            self.get_logger().warning(f"parameter refused: {error}")
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def on_timer(self) -> None:
        """For the process to call every `TICK_S`."""
        self._ticks += 1
        whole_second = self._ticks % _TICKS_PER_REPORT == 0
        if self.active:
            self.tick(whole_second)
        if whole_second:
            self._diagnose()

    def _diagnose(self) -> None:
        now, frames = time.monotonic(), self.counts["frames"]
        (then, frames_then), self._rate_mark = self._rate_mark, (now, frames)
        if not self._diagnostics.get_subscription_count():
            return
        if self.active:
            level, summary, values = self.health()
            for at, fault_level, text in self._faults.values():
                if now - at < _FAULT_S and fault_level >= level:
                    level, summary = fault_level, text
        else:
            level, summary, values = (
                ERROR if self._failure else WARN,
                self._failure or "inactive",
                {},
            )
        rate_hz = round((frames - frames_then) / (now - then), 1)
        values |= {"frame_rate_hz": rate_hz, "people": self.people, "dropped": 0, **self.counts}
        status = DiagnosticStatus(
            level=level,
            name=self.get_fully_qualified_name(),
            message=summary,
            hardware_id=self.get_namespace(),
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def explain(error: Exception) -> str:
    """One line about an error. Only one that is no fault of the user's is named by its type."""
    text = "".join(c if c.isprintable() else " " for c in str(error))
    return text if isinstance(error, HarError | OSError) else f"{type(error).__name__}: {text}"
