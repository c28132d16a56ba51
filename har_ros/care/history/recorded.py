"""Recordings, entered in journals in memory, so that they are read as a node's journal is."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from har_ros.care.history.periods import RECORDING, Period
from har_ros.care.history.reading import History, read_history
from har_ros.care.journal import Collector, Journal
from har_ros.care.journal.entries import NS_PER_MS, Entry, key
from har_ros.recognition import Event, Update
from har_ros.recognition.safety import Alert
from har_ros.skeleton import is_date


class RecordedHome:
    """Recordings of one home. Those stamped with dates make up days; each other stands alone."""

    def __init__(self) -> None:
        #: By the recording's name; None for all that is dated.
        self._entries: defaultdict[str | None, dict[object, Entry]] = defaultdict(dict)

    def noting(
        self, name: str, pipeline: Callable[[Callable[[Update], None]], Iterable[Event | Alert]]
    ) -> Iterator[Event | Alert]:
        """Pass on one recording's results. `pipeline` is `run_tracked`, but for `on_update`."""

        def keep(entry: Entry) -> None:
            dated = is_date(entry.start_ms * NS_PER_MS)
            self._entries[None if dated else name][key(entry)] = entry

        collector = Collector(keep)
        for result in pipeline(lambda update: collector.see(update.stamp_ns, update.activities)):
            if isinstance(result, Alert):
                collector.alert(result)
            else:
                collector.event(result)
            yield result

    def history(self, days: int | None = None) -> History:
        """The last `days` days of the dated recordings (default: all), and every other one."""
        journals = defaultdict[str | None, Journal](Journal)
        for name, entries in self._entries.items():
            journals[name].write(entries.values())
        history = read_history(journals[None], days)
        undated = [
            Period.read(it, RECORDING, name, it.next_ms() or 0, (it.last_ms() or 0) + 1)
            for name, it in journals.items()
            if name is not None
        ]
        return replace(history, periods=history.periods + undated)
