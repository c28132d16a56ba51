"""Shows what the nodes publish: a live line for each person, or a line for each change."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rclpy.node import Node
from rich.console import Console
from rich.live import Live
from rich.text import Text

from har_ros import msg
from har_ros.msg import ActivityEvent, ActivityList, AlertList
from har_ros.nodes import qos
from har_ros.nodes.messages import to_activity, to_alert, to_event
from har_ros.recognition import Activity
from har_ros.recognition.json_lines import Line, activity_line, alert_line, event_line
from har_ros.skeleton import NS_PER_S, is_date
from har_ros.skeleton.messages import stamp_to_ns
from har_ros.text import printable

#: Both topics carry a message at least once a second.
_SILENCE_S = 4.0


class Display:
    """Subscribes to `activities`, `events` and `alerts`. Call `update` often."""

    def __init__(
        self, node: Node, *, watch_nodes: bool, print_json: Callable[[Line], None] | None = None
    ) -> None:
        """Start listening.

        Args:
            watch_nodes: Also say when a node is silent or gets no frames.
            print_json: Takes each change as data, in place of any text.
        """
        self._watch_nodes, self._print_json = watch_nodes, print_json
        self._console = Console(soft_wrap=True)
        self._live = sys.stdout.isatty() and not (self._console.is_dumb_terminal or print_json)
        self._stamp_ns, self._observing = 0, True
        self._people: dict[int, Activity] = {}
        self._alerts: dict[str, msg.Alert] = {}
        self._problems: list[str] = []
        self._heard_at = dict.fromkeys(("classifier", "safety"), time.monotonic())
        self._namespace = node.get_namespace()
        node.create_subscription(ActivityList, "activities", self._on_activities, qos.FRAMES_IN)
        node.create_subscription(ActivityEvent, "events", self._on_event, qos.EVENTS)
        node.create_subscription(AlertList, "alerts", self._on_alerts, qos.ALERTS)

    @contextmanager
    def shown(self) -> Iterator[None]:
        if not self._live:
            yield
            return
        with Live(
            console=self._console, get_renderable=self._now, refresh_per_second=8, transient=True
        ):
            yield

    def update(self) -> None:
        """Notice silence, so that a dead node never looks like a quiet home."""
        silent = [name for name, at in self._heard_at.items() if time.monotonic() - at > _SILENCE_S]
        problems = [f"no {name} node is heard in {self._namespace}" for name in silent]
        if "classifier" in silent:
            self._people = {}
        elif not self._observing:
            problems.append("no usable frames arrive")
        if problems != self._problems and self._watch_nodes:
            self._problems = problems
            text = "; ".join(problems) + " (har doctor says why)" if problems else "all nodes run"
            self._log(time.time_ns(), text, {"kind": "status", "problems": problems}, "yellow")

    def _on_activities(self, message: ActivityList) -> None:
        self._heard_at["classifier"], self._observing = time.monotonic(), message.observing
        if message.observing:
            self._stamp_ns = stamp_to_ns(message.header.stamp)
        before = self._people
        self._people = {a.person: to_activity(a) for a in message.activities}
        if self._live:
            return
        for person, now in self._people.items():
            old = before.get(person)
            if old is None or (old.label, old.posture) != (now.label, now.posture):
                text = f"person {person}  {now.label} ({now.confidence:.0%}), {now.posture}"
                self._log(self._stamp_ns, text, activity_line(now, message.header.frame_id))
        for person in before.keys() - self._people.keys():
            line = {"kind": "out_of_view", "person": str(person)}
            self._log(self._stamp_ns, f"person {person}  out of view", line)

    def _on_event(self, message: ActivityEvent) -> None:
        event, text = to_event(message), ""
        if event.end_ns is not None:
            took_s = (event.end_ns - event.start_ns) / NS_PER_S
            text = f"person {event.person}  {event.label} ended after {took_s:.1f} s"
            if event.speed_m_s is not None:
                text += f", at {event.speed_m_s:.2f} m/s"
            if event.rise_s is not None:
                text += f", rose in {event.rise_s:.1f} s"
        self._log(stamp_to_ns(message.header.stamp), text, event_line(event))

    def _on_alerts(self, message: AlertList) -> None:
        self._heard_at["safety"] = time.monotonic()
        before, self._alerts = self._alerts, {a.id: a for a in message.alerts}
        for alert in self._alerts.values():
            if alert.id not in before:
                who = f"person {alert.person}  " if alert.person else ""
                text = f"{who}ALERT {alert.kind}: {alert.detail} (id {alert.id})"
                self._log(stamp_to_ns(alert.header.stamp), text, live_alert_line(alert), "bold red")
        for alert_id in before.keys() - self._alerts.keys():
            line = {"kind": "closed", "id": alert_id}
            self._log(stamp_to_ns(message.header.stamp), f"alert {alert_id} is closed", line)

    def _log(self, stamp_ns: int, text: str, line: Line, style: str = "") -> None:
        shown = f"{clock(stamp_ns)}  {printable(text)}"
        if self._print_json:
            self._print_json({"time": stamp_ns / NS_PER_S} | line)
        elif text and self._live:
            self._console.print(Text(shown, style))
        elif text:
            print(shown, flush=True)

    def _now(self) -> Text:
        lines = [Text()]
        for now in self._people.values():
            for_s = max(self._stamp_ns - now.since_ns, 0) / NS_PER_S
            x, y, _ = now.position
            lines.append(
                Text.assemble(
                    f"{clock(self._stamp_ns)}  person {now.person}  ",
                    (f"{printable(now.label):<16}", "bold green"),
                    f"{now.confidence:4.0%}  for {for_s:4.1f} s  {printable(now.posture):<8}",
                    (f"  at {x:.1f}, {y:.1f} m", "dim"),
                )
            )
        if not self._people:
            seeing = self._stamp_ns and self._observing and not self._problems
            lines.append(Text("nobody in view" if seeing else "waiting for frames", "dim"))
        if self._alerts:
            kinds = ", ".join(alert.kind for alert in self._alerts.values())
            lines.append(Text(f"open alerts: {printable(kinds)}", "bold red"))
        return Text("\n").join(lines)


def live_alert_line(alert: msg.Alert) -> Line:
    return alert_line(to_alert(alert)) | {"replayed": alert.replayed}


def clock(stamp_ns: int, pattern: str = "%H:%M:%S") -> str:
    """The local time, or the seconds of a stamp that is no date."""
    seconds = stamp_ns / NS_PER_S
    if not is_date(stamp_ns):
        return f"{seconds:6.1f} s"
    return time.strftime(pattern, time.localtime(seconds))
