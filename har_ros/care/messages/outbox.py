"""Holds each message until every address has it. Each address has a thread of its own."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from har_ros.care.messages.addresses import Address
from har_ros.care.messages.wording import Message
from har_ros.errors import HarError

_MAX_WAITING = 200
_FIRST_RETRY_S, _LONGEST_RETRY_S = 1.0, 30.0
_HUNG_S = 20.0


@dataclass(slots=True, eq=False)
class Waiting:
    """A message that some address lacks. `sent_to` has the keys of the others."""

    title: str
    body: str
    urgent: bool
    reminder: bool
    sent_to: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Sender:
    address: Address
    wake: threading.Event = field(default_factory=threading.Event)
    fault: str = ""
    busy_since_s: float | None = None


class Outbox:
    """The messages for one list of addresses, in order. No method waits for a service.

    Args:
        on_delivery: Is called, on another thread, when `waiting` has changed.
    """

    def __init__(self, on_delivery: Callable[[], None]) -> None:
        self._on_delivery = on_delivery
        self._lock = threading.Lock()
        self._waiting: list[Waiting] = []
        self._senders: dict[str, _Sender] = {}

    @property
    def waiting(self) -> list[Waiting]:
        with self._lock:
            return [replace(one, sent_to=list(one.sent_to)) for one in self._waiting]

    @property
    def faults(self) -> list[str]:
        """What is wrong with each address that does not work."""
        faults = []
        for sender in self._senders.values():
            since_s = sender.busy_since_s
            if since_s is not None and time.monotonic() - since_s > _HUNG_S:
                faults.append(f"{sender.address.name} does not answer")
            elif sender.fault:
                faults.append(sender.fault)
        return faults

    def add(self, new: Waiting) -> None:
        with self._lock:
            # After an outage, a carer needs the latest reminder and no other.
            kept = [old for old in self._waiting if not (old.reminder and new.reminder)]
            if len(kept) >= _MAX_WAITING:
                kept.remove(min(kept, key=lambda old: old.urgent))
            self._waiting = [*kept, new]
        for sender in self._senders.values():
            sender.wake.set()

    def send_to(self, addresses: Sequence[Address]) -> None:
        """Use these from now on. With none, messages wait."""
        with self._lock:
            before = self._senders
            self._senders = {a.key: before.get(a.key) or _Sender(a) for a in addresses}
            for address in addresses:
                self._senders[address.key].address = address
            self._drop_delivered()
            for key in self._senders.keys() - before.keys():
                threading.Thread(target=self._serve, args=[self._senders[key]], daemon=True).start()
            for key in before.keys() - self._senders.keys():
                before[key].wake.set()

    def _serve(self, sender: _Sender) -> None:
        key, retry_s = sender.address.key, _FIRST_RETRY_S
        self._attempt(sender, None)
        while self._senders.get(key) is sender:
            sender.wake.clear()
            with self._lock:
                one = next((one for one in self._waiting if key not in one.sent_to), None)
            if one is None:
                sender.wake.wait(_LONGEST_RETRY_S)
            elif self._attempt(sender, Message(one.title, one.body, one.urgent)):
                retry_s = _FIRST_RETRY_S
                with self._lock:
                    one.sent_to.append(key)
                    self._drop_delivered()
                self._on_delivery()
            else:
                woken = sender.wake.wait(retry_s)
                retry_s = _FIRST_RETRY_S if woken else min(2 * retry_s, _LONGEST_RETRY_S)

    def _attempt(self, sender: _Sender, message: Message | None) -> bool:
        """Send a message, or with None only check the address."""
        address, sender.busy_since_s = sender.address, time.monotonic()
        try:
            address.send(message) if message else address.check()
            sender.fault = ""
        except HarError as error:
            sender.fault = str(error)
        except Exception as error:  # Its text could hold the URL.
            sender.fault = f"{address.name} cannot be reached: {type(error).__name__}"
        sender.busy_since_s = None
        return not sender.fault

    def _drop_delivered(self) -> None:
        if keys := self._senders.keys():
            self._waiting = [one for one in self._waiting if not keys <= set(one.sent_to)]
