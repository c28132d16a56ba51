"""What to say to whom, and when. Times are seconds on the machine's calendar clock."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from har_ros.care.messages import wording
from har_ros.care.messages.blind_spell import BlindSpell
from har_ros.care.messages.wording import Item, Message
from har_ros.recognition.safety import Alert, SafetySettings
from har_ros.recognition.safety.records import IMPAIRED, RECOVERED, SENSOR_LOST

#: The two lists of addresses.
FIRST, SECOND = LISTS = ("notify", "escalate")
_BLIND = ""
#: Each reminder waits twice as long as the last, up to these times.
_LONGEST_URGENT_WAIT_S, _LONGEST_WAIT_S = 1800, 24 * 3600


@dataclass(frozen=True, slots=True)
class MessageSettings:
    sensor_name: str = "har"
    remind_after_s: float = SafetySettings().remind_after_s
    escalate_after_s: float = 600.0
    blind_after_s: float = 60.0


@dataclass(slots=True)
class Told:
    """What has been said about one incident.

    Attributes:
        first_s, last_s: When it was first and last mentioned.
        reminders: How many there have been.
        escalated: The second list knows of it.
        alert_ids: Its alerts that were open at the last look.
    """

    first_s: float
    last_s: float
    reminders: int = 0
    escalated: bool = False
    alert_ids: list[str] = field(default_factory=list)


class Due(NamedTuple):
    """A message, and which of `LISTS` it is for."""

    to: str
    message: Message
    reminder: bool


class Schedule:
    """Turns lists of open alerts into messages. `told` and `blind` are all that it remembers.

    Example:
        >>> fall = Alert("a1", "fall", 1, 0.9, 0, 0, 0, "", (0, 0, 0), "", incident="a1")
        >>> schedule = Schedule(MessageSettings("kitchen"))
        >>> [due.message.title for s in (0, 1, 300) for due in schedule.look([fall], s)]
        ['Fall (kitchen)', 'Reminder: Fall (kitchen)']
    """

    def __init__(self, settings: MessageSettings) -> None:
        self._settings = settings
        self.told: dict[str, Told] = {}
        self.blind = BlindSpell()

    def look(self, alerts: Sequence[Alert] | None, now_s: float, silence: str = "") -> list[Due]:
        """The messages that are due. Call it at least every few seconds.

        Args:
            alerts: The open live ones, oldest first; None until the first list has come.
            silence: Why no list comes any more, if that is so.
        """
        incidents, troubles = defaultdict(list), []
        for alert in alerts or ():
            if alert.kind in (SENSOR_LOST, IMPAIRED):
                troubles.append(alert)
            else:
                incidents[alert.incident or alert.id].append(alert)
        news: list[tuple[Told, Item]] = []
        waiting: list[tuple[Told, Item]] = []
        if alerts is not None or silence:
            self._look_at_sensor(troubles, silence, now_s, news, waiting)
        for incident, open_ones in incidents.items():
            told = self.told.setdefault(incident, Told(now_s, now_s))
            item = wording.about_incident(open_ones, now_s)
            if self._is_news(told, open_ones, now_s):
                news.append((told, item))
            elif open_ones[0].kind != RECOVERED:
                waiting.append((told, item))
        if alerts is not None:
            self._forget_all_but({*incidents, _BLIND}, now_s)
        return self._address(news, now_s, reminder=False) + self._remind(waiting, now_s)

    def acknowledged(self, alert: Alert, now_s: float) -> None:
        """Someone has closed a live alert. Its cause may last all the same."""
        if alert.kind in (SENSOR_LOST, IMPAIRED):
            self.blind.doubt_until_s = now_s + self._settings.remind_after_s

    def _is_news(self, told: Told, alerts: list[Alert], now_s: float) -> bool:
        before, told.alert_ids = told.alert_ids, [alert.id for alert in alerts]
        if alerts[-1].id in before:
            return False
        if alerts[-1].kind == RECOVERED:
            return True
        if set(before) & set(told.alert_ids):
            return False  # The carer has been called, and has not answered yet.
        told.first_s, told.reminders = now_s, 0
        return True

    def _look_at_sensor(
        self,
        troubles: list[Alert],
        silence: str,
        now_s: float,
        news: list[tuple[Told, Item]],
        waiting: list[tuple[Told, Item]],
    ) -> None:
        cause = silence or "; ".join(
            "the sensor sends nothing" if alert.kind == SENSOR_LOST else alert.detail
            for alert in troubles
        )
        spell, told = self.blind, self.told.get(_BLIND)
        ended = spell.see(bool(cause), now_s, reported=told is not None)
        if told and ended:
            news.append((self.told.pop(_BLIND), wording.about_watching_again(spell.last_s)))
        elif cause and (told or spell.blind_s >= self._settings.blind_after_s):
            ids = () if silence else tuple(alert.id for alert in troubles)
            item = wording.about_blindness(spell.since_s, cause, ids)
            entry = self.told.setdefault(_BLIND, Told(now_s, now_s)), item
            (waiting if told else news).append(entry)

    def _forget_all_but(self, incidents: set[str], now_s: float) -> None:
        for incident, told in list(self.told.items()):
            if incident not in incidents:
                told.alert_ids = []
                # The second list is still owed the news that the person is up.
                if not told.escalated or now_s - told.last_s > _LONGEST_WAIT_S:
                    del self.told[incident]

    def _remind(self, waiting: list[tuple[Told, Item]], now_s: float) -> list[Due]:
        shares = [self._share_waited(told, item, now_s) for told, item in waiting]
        if max(shares, default=0) < 1:
            return []
        # Those that are half due go along, so that old incidents come to share one reminder.
        due = [entry for entry, share in zip(waiting, shares, strict=True) if share >= 0.5]
        for told, _ in due:
            told.escalated |= now_s - told.first_s >= self._settings.escalate_after_s
            told.reminders += 1
        return self._address(due, now_s, reminder=True)

    def _share_waited(self, told: Told, item: Item, now_s: float) -> float:
        told.first_s, told.last_s = min(told.first_s, now_s), min(told.last_s, now_s)
        if not told.escalated and now_s - told.first_s >= self._settings.escalate_after_s:
            return 1
        first_wait_s = self._settings.remind_after_s
        longest_s = max(_LONGEST_URGENT_WAIT_S if item.urgent else _LONGEST_WAIT_S, first_wait_s)
        return (now_s - told.last_s) / min(first_wait_s * 2 ** min(told.reminders, 20), longest_s)

    def _address(self, due: list[tuple[Told, Item]], now_s: float, *, reminder: bool) -> list[Due]:
        for told, _ in due:
            told.last_s = now_s
        lists = {FIRST: [i for _, i in due], SECOND: [i for told, i in due if told.escalated]}
        sensor = self._settings.sensor_name
        return [
            Due(to, wording.compose(items, sensor, reminder=reminder), reminder)
            for to, items in lists.items()
            if items
        ]
