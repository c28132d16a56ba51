"""Turns what the classifier and the safety monitor report into the journal's entries."""

from collections.abc import Callable, Sequence

from har_ros.care.journal.entries import (
    LONGEST_SPAN_MS,
    NS_PER_MS,
    STATES,
    AlertEntry,
    Entry,
    EventEntry,
    SpanEntry,
)
from har_ros.recognition import Activity, Event
from har_ros.recognition.safety import Alert
from har_ros.skeleton import MAX_STEP_NS, is_date, to_ns

_WALK = "walk"
_MAX_STEP_MS = MAX_STEP_NS // NS_PER_MS
#: Live stamps that are further than this from the machine's clock are moved to it.
MOST_SKEW_NS = to_ns(60)


class Collector:
    """Follows one stream, and touches no disk.

    Args:
        keep: Takes each entry, and each later version of it.
        now_ns: For a live stream, the clock that dates it if the sensor's own is wrong.
    """

    def __init__(
        self, keep: Callable[[Entry], None], now_ns: Callable[[], int] | None = None
    ) -> None:
        self._keep, self._now_ns = keep, now_ns
        self._offset_ns = 0
        self._span: SpanEntry | None = None
        #: When each open activity was entered as starting.
        self._started: dict[tuple[int, str, int], int] = {}

    def see(self, stamp_ns: int, activities: Sequence[Activity]) -> None:
        """Take everyone in one frame. A gap of over a second is time that was not watched."""
        if self._now_ns:
            skew_ns = self._now_ns() - stamp_ns
            if abs(skew_ns - self._offset_ns) > MOST_SKEW_NS:
                self._offset_ns = skew_ns if abs(skew_ns) > MOST_SKEW_NS else 0
        now_ms, people, span = self._ms(stamp_ns), min(len(activities), 2), self._span
        if span is None or abs(now_ms - span.end_ms) > _MAX_STEP_MS:
            span = SpanEntry(now_ms, now_ms, people)
        state = _state(activities[0]) if people == 1 else ""
        while span.end_ms < now_ms:
            if span.people != people or span.end_ms % LONGEST_SPAN_MS == 0:
                span = SpanEntry(span.end_ms, span.end_ms, people)
            end_ms = min(now_ms, (span.end_ms // LONGEST_SPAN_MS + 1) * LONGEST_SPAN_MS)
            spent_ms = list(span[3:])
            if state in STATES:
                spent_ms[STATES.index(state)] += end_ms - span.end_ms
            span = SpanEntry(span.start_ms, end_ms, people, *spent_ms)
            self._keep(span)
        self._span = span

    def event(self, event: Event) -> None:
        """Take the start or the end of an activity."""
        # The clock may be set between the two, which must still make one row.
        which = event.person, event.label, event.start_ns
        start_ms = self._started.pop(which, self._ms(event.start_ns))
        if event.end_ns is None:
            self._started[which], end_ms = start_ms, None
        else:
            end_ms = start_ms + (event.end_ns - event.start_ns) // NS_PER_MS
        measures = float(event.confidence), event.speed_m_s, event.rise_s
        label = event.label.encode(errors="replace").decode()  # a folder's name may be no UTF-8
        self._keep(EventEntry(start_ms, str(event.person), label, end_ms, *measures))

    def alert(
        self, alert: Alert, acknowledged_ns: int | None = None, by: str = "", note: str = ""
    ) -> None:
        """Take an alert, as often as it comes, or its acknowledgement."""
        at_ns = alert.end_ns + self._offset_ns
        if self._now_ns and not (is_date(at_ns) and at_ns < self._now_ns() + MOST_SKEW_NS):
            at_ns = self._now_ns()  # No frame has yet shown how wrong the sensor's clock is.
        self._keep(
            AlertEntry(
                alert.id,
                alert.incident or alert.id,
                alert.kind,
                str(alert.person),
                (at_ns - alert.end_ns + alert.start_ns) // NS_PER_MS,
                at_ns // NS_PER_MS,
                float(alert.confidence),
                alert.detail,
                None if acknowledged_ns is None else acknowledged_ns // NS_PER_MS,
                by,
                note,
            )
        )

    def _ms(self, stamp_ns: int) -> int:
        return (stamp_ns + self._offset_ns) // NS_PER_MS


def _state(activity: Activity) -> str:
    # A label lags behind the body, so someone who has sat down may still be said to walk.
    walking = activity.label == _WALK and activity.posture not in ("sitting", "lying")
    return "walking" if walking else activity.posture
