"""What all the nodes share: the lifecycle, parameters, a steady tick and /diagnostics."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import SetParametersResult
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.service import Service
from rclpy.subscription import Subscription

from har_ros.errors import HarError
from har_ros.nodes import qos
from har_ros.nodes.parameters import Setting

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
TICK_S = 0.25
_TICKS_PER_REPORT, _TICKS_PER_RETRY = 4, 20
#: A fault shows in /diagnostics for this long, and is logged no more often.
_FAULT_S = 5.0
_SUCCESS, _FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE


class HarNode(LifecycleNode):
    """A lifecycle node whose subclasses fill in `configure` and `activate`.

    Each registers its own undoing, on `until_cleanup` and `until_deactivate`, so a transition
    that fails half way leaves nothing behind. An error in a callback is reported as a fault, and
    does not reach the executor, which other nodes may share.
    """

    def __init__(self, name: str, settings: Sequence[Setting]) -> None:
        super().__init__(name, namespace="har")
        #: Ends the process with an exit code. Any thread may call it.
        self.finish: Callable[[int], None] = sys.exit
        #: Whether a failed start is tried again, and whether an error in a callback is fatal.
        self.retries = self.stops_on_error = False
        self.until_cleanup, self.until_deactivate = ExitStack(), ExitStack()
        self.configured = self.active = False
        self.counts: Counter[str] = Counter()
        self.people = 0
        self._settings = {setting.name: setting for setting in settings}
        self._bad_values: dict[str, str] = {}
        self._secrets: dict[str, Any] = {}
        for setting in settings:
            try:
                if setting.has_secret(value := setting.declare(self)):
                    self._secrets[setting.name] = value
            except HarError as error:
                self._bad_values[setting.name] = str(error)
        self.add_on_set_parameters_callback(self._on_set_parameters)
        # Jazzy's rclpy raises when asked for a transition that the present state does not have.
        change_state: Any = self._service_change_state
        change_state.callback = partial(self._change_state, change_state.callback)
        self._failure, self._start_pending = "", False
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
        return self._secrets.get(name) or self.get_parameter(name).value

    def names(self, name: str) -> tuple[str, ...]:
        """A parameter that lists names, without the empty one that stands for none."""
        return tuple(filter(None, self.value(name)))

    def now_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def soon(self, work: Callable[[], None]) -> None:
        """Have the executor's thread do something. Any thread may ask."""
        assert self.executor, "the node is not being spun"
        self.executor.create_task(lambda: self.guarded(work))

    def state_folder(self) -> Path | None:
        """This node's own folder under `state_dir`, if there is one."""
        root = self.value("state_dir")
        try:
            return Path(root).expanduser() / self.get_fully_qualified_name()[1:] if root else None
        except RuntimeError:
            text = f"nothing is kept across a restart: state_dir {root} names no home folder"
            self.fault("store_errors", text, ERROR)
            return None

    def advertise(
        self, message_type: Any, topic: str, profile: QoSProfile, until: ExitStack
    ) -> Publisher:
        publisher = self.create_publisher(message_type, topic, profile)
        until.callback(self.destroy_publisher, publisher)
        return publisher

    def listen(
        self, message_type: Any, topic: str, callback: Callable[[Any], None], profile: QoSProfile
    ) -> Subscription:
        """Subscribe until deactivation."""
        subscription = self.create_subscription(
            message_type, topic, lambda message: self.guarded(callback, message), profile
        )
        self.until_deactivate.callback(self.destroy_subscription, subscription)
        return subscription

    def create_service(
        self, srv_type: Any, srv_name: str, callback: Any, **options: Any
    ) -> Service:
        """As in rclpy, but a request that raises is answered with failure."""
        return super().create_service(
            srv_type, srv_name, lambda *call: self._serve(callback, *call), **options
        )

    def guarded(self, work: Callable[..., object], *arguments: Any) -> None:
        """Do something, and make a fault of any error."""
        try:
            work(*arguments)
        except Exception as error:
            self.report(error)

    def report(self, error: Exception) -> None:
        """Make a fault of an error that nothing expected."""
        self.fault("errors", explain(error), ERROR)
        # A lossless replay would wait for ever for the frame that the error cut short.
        if self.stops_on_error or ("lossless" in self._settings and self.value("lossless")):
            self.finish(1)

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
        return not self.value("autostart") or self._start()

    def restart(self) -> None:
        """Wind down after a failure, and start again in a few seconds."""
        if self.active:
            self.trigger_deactivate()
            self.trigger_cleanup()
            self._failure, self._start_pending = "failed, and starts again; see the log", True

    def _start(self) -> bool:
        if self.trigger_configure() == _SUCCESS and self.trigger_activate() != _SUCCESS:
            self.trigger_cleanup()
        self._start_pending = self.retries and not self.active
        return self.active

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
            if self._bad_values:
                raise HarError(next(iter(self._bad_values.values())))
            step()
        except Exception as error:  # rclpy would swallow it without a word
            repeated = self._start_pending and explain(error) == self._failure
            self._failure = explain(error)
            if not repeated:
                self.get_logger().error(f"cannot {step.__name__}: {self._failure}")
            undo.close()
            return False
        # A retry that configures may yet fail to activate, for the reason already logged.
        if self.configured or not self._start_pending:
            self._failure = ""
        return True

    def _serve(self, callback: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
        try:
            return callback(request, response)
        except Exception as error:
            self.fault("failed_requests", f"a request failed: {explain(error)}")
            failure = type(response)()
            if hasattr(failure, "message"):
                failure.message = explain(error)
            return failure

    def _change_state(self, change: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
        response = self._serve(change, request, response)
        # Whoever changes the state is in charge of it from then on.
        self._start_pending &= not response.success
        return response

    def _on_set_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            ours = [p for p in parameters if p.name in self._settings]
            values = {p.name: self._settings[p.name].checked(p.value) for p in ours}
            if secret := [name for name in values if self._settings[name].has_secret(values[name])]:
                raise HarError(f"{secret[0]} may hold a password, so it is given only at the start")
            if self.configured and values:
                if fixed := [name for name in values if not self._settings[name].live]:
                    raise HarError(f"{fixed[0]} is read on configure; clean the node up first")
                self.change(values)
        except Exception as error:
            self.get_logger().warning(f"parameter refused: {explain(error)}")
            return SetParametersResult(successful=False, reason=explain(error))
        for name in values:
            self._bad_values.pop(name, None)
            if values[name] != self.get_parameter(name).value:
                self._secrets.pop(name, None)
        return SetParametersResult(successful=True)

    def on_timer(self) -> None:
        """For the process to call every `TICK_S`."""
        self._ticks += 1
        whole_second = self._ticks % _TICKS_PER_REPORT == 0
        if self.active:
            self.guarded(self.tick, whole_second)
        elif self._start_pending and self._ticks % _TICKS_PER_RETRY == 0:
            self.guarded(self._start)
        if whole_second:
            self.guarded(self._diagnose)

    def _diagnose(self) -> None:
        now, frames = time.monotonic(), self.counts["frames"]
        (then, frames_then), self._rate_mark = self._rate_mark, (now, frames)
        if not self._diagnostics.get_subscription_count():
            return
        if self.active:
            try:
                level, summary, values = self.health()
            except Exception as error:
                level, summary, values = ERROR, explain(error), {}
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
