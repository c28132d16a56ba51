"""Open alerts in, messages out: the schedule, the outboxes and their files, put together."""

import copy
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from har_ros.care.messages import store
from har_ros.care.messages.addresses import read_addresses
from har_ros.care.messages.outbox import Outbox, Waiting
from har_ros.care.messages.schedule import MessageSettings, Schedule
from har_ros.errors import HarError
from har_ros.recognition.safety import Alert

_REREAD_S = 5.0
_CLOSING_S = 2.0


class Messenger:
    """Its own threads read, write and send, so `look` never waits for a disk or a service.

    Args:
        lists: The file of addresses for each of `schedule.LISTS` that is in use.
        path: Where to keep what a restart must not lose, if anywhere.

    Attributes:
        damage: What was wrong with the file at `path`, if anything.
    """

    def __init__(
        self, settings: MessageSettings, lists: Mapping[str, Path], path: Path | None
    ) -> None:
        self._lists, self._path = lists, path
        self._lock, self._changed = threading.Lock(), threading.Event()
        self._schedule = Schedule(settings)
        self._outboxes = {to: Outbox(self._changed.set) for to in lists}
        self._file_faults: dict[str, str] = {}
        self._closed, self.damage = False, ""
        try:
            self._saved = store.load(path) if path else store.SavedMessages()
        except HarError as error:
            self._saved, self.damage = store.SavedMessages(), str(error)
        restored = copy.deepcopy(self._saved)
        self._schedule.told, self._schedule.blind = restored.told, restored.blind
        for to, outbox in self._outboxes.items():
            for one in restored.waiting.get(to, ()):
                outbox.add(one)
        self._keeper = threading.Thread(target=self._keep_files, daemon=True)
        self._keeper.start()

    @property
    def faults(self) -> list[str]:
        """Why a message would not arrive, or could be lost. They hold no secret."""
        of_addresses = [fault for outbox in self._outboxes.values() for fault in outbox.faults]
        return [*of_addresses, *filter(None, list(self._file_faults.values()))]

    @property
    def waiting(self) -> int:
        return sum(len(outbox.waiting) for outbox in self._outboxes.values())

    def look(self, alerts: Sequence[Alert] | None, now_s: float, silence: str = "") -> None:
        """Send what is due: see `Schedule.look`."""
        with self._lock:
            for to, message, reminder in self._schedule.look(alerts, now_s, silence):
                if to in self._outboxes:
                    self._outboxes[to].add(Waiting(*message, reminder))
                self._changed.set()

    def acknowledged(self, alert: Alert, now_s: float) -> None:
        with self._lock:
            self._schedule.acknowledged(alert, now_s)

    def close(self) -> None:
        """Stop sending. What waits is saved."""
        self._closed = True
        self._changed.set()
        self._keeper.join(_CLOSING_S)

    def _keep_files(self) -> None:
        while not self._closed:
            self._changed.clear()
            for to, file in self._lists.items():
                try:
                    # If the file goes missing, the addresses that it had stay in use.
                    self._outboxes[to].send_to(read_addresses(file))
                    self._file_faults[to] = ""
                except Exception as error:  # this thread must live to try again
                    self._file_faults[to] = str(error)
            self._save()
            if not self._closed:
                self._changed.wait(_REREAD_S)
        for outbox in self._outboxes.values():
            outbox.send_to([])
        self._save()

    def _save(self) -> None:
        with self._lock:
            now = store.SavedMessages(
                copy.deepcopy(self._schedule.told),
                copy.copy(self._schedule.blind),
                {to: waiting for to, box in self._outboxes.items() if (waiting := box.waiting)},
            )
        try:
            if self._path and (now.told, now.waiting) != (self._saved.told, self._saved.waiting):
                store.save(self._path, now)
            self._saved, self._file_faults["store"] = now, ""
        except HarError as error:
            self._file_faults["store"] = str(error)
