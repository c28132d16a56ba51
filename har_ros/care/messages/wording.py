"""What a carer reads."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from har_ros.recognition.safety import Alert
from har_ros.recognition.safety.records import FALL, INACTIVE, ON_FLOOR, RECOVERED
from har_ros.skeleton import NS_PER_S, is_date
from har_ros.text import printable

#: Some services refuse a long message.
_MAX_ITEMS, _MAX_DETAIL = 5, 200
_WORDS = {
    FALL: ("Fall", "Someone fell at {when}."),
    ON_FLOOR: ("Someone is on the floor", "Someone has been on the floor since {when}."),
    INACTIVE: ("Someone is not moving", "Someone has not moved since {when}."),
}


class Message(NamedTuple):
    title: str
    body: str
    urgent: bool = False


class Item(NamedTuple):
    """One thing to say. `urgent`: someone may need help now."""

    heading: str
    text: str
    urgent: bool = False
    alert_ids: tuple[str, ...] = ()


def about_incident(alerts: Sequence[Alert], now_s: float) -> Item:
    """What the open alerts of one incident, oldest first, add up to."""
    first, last = alerts[0], alerts[-1]
    ids = tuple(alert.id for alert in alerts[-3:])
    heading, text = _WORDS.get(first.kind, ("Alert", "An alert was raised at {when}: {what}."))
    what = _short(f"{first.kind}, {first.detail}")
    text = text.format(when=_when(first.start_ns, now_s), what=what)
    if last.kind == RECOVERED:
        got_up = _when(last.reported_ns, now_s)
        if first is last:
            return Item("Up again", f"The person who was down got up at {got_up}.", False, ids)
        text = text.replace("has been on the floor since", "was on the floor from")
        return Item("Up again", f"{text} They got up at {got_up}.", False, ids)
    if last.kind == ON_FLOOR and first.kind == FALL:
        text += " They have not been seen to get up."
    return Item(heading, text, True, ids)


def about_blindness(since_s: float, cause: str, alert_ids: tuple[str, ...]) -> Item:
    text = f"A fall could have gone unseen since {_clock(since_s)}: {_short(cause)}."
    return Item("Not watching", text, False, alert_ids)


def about_watching_again(since_s: float) -> Item:
    return Item("Watching again", f"Falls can be seen again, since {_clock(since_s)}.")


def compose(items: Sequence[Item], sensor: str, *, reminder: bool = False) -> Message:
    """One message for all that is due at once: the urgent first, and of those the newest."""
    items = sorted(items, key=lambda item: item.urgent)[::-1]
    shown, sensor = items[:_MAX_ITEMS], _short(sensor)
    lines = [item.text for item in shown]
    if len(items) > len(shown):
        lines.append(f"There are {len(items) - len(shown)} more.")
    if reminder:
        lines.append("Nobody has acknowledged this.")
    lines.append(f"Sensor: {sensor}")
    if ids := [alert_id for item in shown for alert_id in item.alert_ids]:
        lines.append(f"Alert ids: {_short(' '.join(ids))}")
    title = f"{'Reminder: ' if reminder else ''}{items[0].heading} ({sensor})"
    return Message(title, "\n".join(lines), items[0].urgent)


def trial_message() -> Message:
    body = f"This is a test, sent at {_clock(time.time())}. Nobody needs help."
    return Message("Test from har_ros", body)


def _short(text: str) -> str:
    # Chat services take `@name` as a mention, whatever the format.
    return printable(text)[:_MAX_DETAIL].replace("@", "@\u200b")


def _when(stamp_ns: int, now_s: float) -> str:
    return _clock(stamp_ns / NS_PER_S if is_date(stamp_ns) else now_s)


def _clock(seconds: float) -> str:
    return time.strftime("%H:%M on %a %d %b", time.localtime(seconds))
