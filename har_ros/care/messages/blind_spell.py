"""Joins a sensor's outages into spells, so that one that comes and goes is reported once."""

from dataclasses import dataclass

#: Outages closer together than this add up.
_JOIN_S = 300
#: A reported spell ends after this long without trouble: four times as long for each that came
#: just before it, up to four hours.
_SETTLE_S, _LONGEST_SETTLE_S = 60, 4 * 3600
_FORGIVE_S = 12 * 3600
#: A longer time between two looks is a restart, or a clock that was set.
_LONGEST_STEP_S = 5.0


@dataclass(slots=True)
class BlindSpell:
    """A stretch of time in which a fall could have gone unseen, now and then or throughout.

    Attributes:
        since_s, last_s: Its first and latest blind moment.
        blind_s: Its blind time in all; 0 if no spell is under way.
        repeats: How many spells were reported shortly before it.
        doubt_until_s: Until then, the lack of an alert does not show that the sensor works.
    """

    since_s: float = 0.0
    last_s: float = 0.0
    blind_s: float = 0.0
    repeats: int = 0
    doubt_until_s: float = 0.0
    was_blind: bool = False

    def see(self, blind: bool, now_s: float, *, reported: bool) -> bool:
        """Take in the state at a moment. Returns whether that ends a spell."""
        self.last_s = min(self.last_s, now_s)
        was_blind, self.was_blind = self.was_blind, blind
        if blind:
            if not (self.blind_s or was_blind):
                self.repeats = self.repeats if now_s - self.last_s < _FORGIVE_S else 0
                self.since_s = now_s
            if was_blind:
                self.blind_s += min(now_s - self.last_s, _LONGEST_STEP_S)
            self.last_s, self.doubt_until_s = now_s, 0.0
            return False
        settle_s = min(_SETTLE_S * 4**self.repeats, _LONGEST_SETTLE_S) if reported else _JOIN_S
        if not self.blind_s or now_s - max(self.last_s, self.doubt_until_s) < settle_s:
            return False
        self.blind_s, self.repeats = 0.0, min(self.repeats + reported, 10)
        return True
