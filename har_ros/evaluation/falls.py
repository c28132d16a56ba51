"""How many falls the safety monitor finds, how soon, and how often its alerts are false."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse, pairwise
from pathlib import PurePath
from statistics import median

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import gammaincinv

from har_ros.errors import HarError
from har_ros.evaluation.acrobatics import is_acrobatic
from har_ros.evaluation.fall_conditions import CONDITIONS, Condition, held
from har_ros.recognition.pipeline import run_pipeline
from har_ros.recognition.safety import Alert, SafetySettings
from har_ros.recognition.safety.records import FALL, IMPAIRED, ON_FLOOR
from har_ros.recordings import Recording
from har_ros.skeleton import MAX_STEP_NS, NS_PER_S, Frame, to_ns
from har_ros.tracking import LevellingSettings
from har_ros.tracking.levelling import centres

#: Few recordings last for the usual 20 s, so a shorter time stands in for it.
ON_FLOOR_AFTER_S = 3
_LONGEST_FALL_NS = to_ns(2)


@dataclass(frozen=True, slots=True)
class FallScores:
    """The outcome under one condition. Rates and delays are None where there is nothing to divide.

    Attributes:
        found: Falls that raised `fall`; `repeats` counts further ones.
        found_in_time: Those that did so within a second of the landing.
        on_floor: Falls that raised `on_floor`.
        reported: Falls that raised either. Of the rest, `impaired_instead` raised `impaired`.
        false_on_look_alikes, false_in_ordinary_life: `fall` alerts, of any confidence.
        hours: Of ordinary life with someone in view.
        false_per_day_95: The one-sided 95% Poisson bound, for 24 hours with someone in view.
        missed: The falls that raised no `fall`.
        alerted: By kind, the look-alikes and ordinary recordings that raised it.
    """

    condition: str
    falls: int
    found: int
    sensitivity: float | None
    repeats: int
    median_delay_s: float | None
    longest_delay_s: float | None
    look_alikes: int
    false_on_look_alikes: int
    hours: float
    false_in_ordinary_life: int
    false_per_hour: float | None
    false_per_day_95: float | None
    found_in_time: int
    on_floor: int
    reported: int
    impaired_instead: int
    on_floor_in_ordinary_life: int
    impaired_in_ordinary_life: int
    missed: list[str]
    alerted: dict[str, list[str]]


@dataclass
class _Tally:
    """What the recordings have raised so far under one condition."""

    falls: int = 0
    look_alikes: int = 0
    hours: float = 0.0
    delays_s: list[float] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    alerted: dict[str, list[str]] = field(default_factory=dict)
    on_falls: Counter[str] = field(default_factory=Counter)
    on_look_alikes: Counter[str] = field(default_factory=Counter)
    in_ordinary_life: Counter[str] = field(default_factory=Counter)

    def add_fall(self, name: str, alerts: list[Alert], landed_ns: int) -> None:
        self.falls += 1
        kinds = [alert.kind for alert in alerts]
        if FALL in kinds:
            self.delays_s.append((alerts[kinds.index(FALL)].reported_ns - landed_ns) / NS_PER_S)
        else:
            self.missed.append(name)
        reported = FALL in kinds or ON_FLOOR in kinds
        self.on_falls.update(
            falls=kinds.count(FALL),
            on_floor=int(ON_FLOOR in kinds),
            reported=int(reported),
            impaired=int(IMPAIRED in kinds and not reported),
        )

    def add_other(self, name: str, alerts: list[Alert], hours: float | None) -> None:
        """A look-alike, or so many hours of ordinary life."""
        self.look_alikes += hours is None
        self.hours += hours or 0
        kinds = Counter(a.kind for a in alerts if a.kind in (FALL, ON_FLOOR, IMPAIRED))
        (self.on_look_alikes if hours is None else self.in_ordinary_life).update(kinds)
        for kind in kinds:
            self.alerted.setdefault(kind, []).append(name)

    def scores(self, condition: str) -> FallScores:
        delays_s, hours, false = self.delays_s, self.hours, self.in_ordinary_life[FALL]
        return FallScores(
            condition=condition,
            falls=self.falls,
            found=len(delays_s),
            sensitivity=len(delays_s) / self.falls if self.falls else None,
            repeats=self.on_falls["falls"] - len(delays_s),
            median_delay_s=median(delays_s) if delays_s else None,
            longest_delay_s=max(delays_s, default=None),
            look_alikes=self.look_alikes,
            false_on_look_alikes=self.on_look_alikes[FALL],
            hours=hours,
            false_in_ordinary_life=false,
            false_per_hour=false / hours if hours else None,
            false_per_day_95=24 * float(gammaincinv(false + 1, 0.95)) / hours if hours else None,
            found_in_time=sum(delay_s <= 1 for delay_s in delays_s),
            on_floor=self.on_falls["on_floor"],
            reported=self.on_falls["reported"],
            impaired_instead=self.on_falls["impaired"],
            on_floor_in_ordinary_life=self.in_ordinary_life[ON_FLOOR],
            impaired_in_ordinary_life=self.in_ordinary_life[IMPAIRED],
            missed=self.missed,
            alerted=self.alerted,
        )


def split_fall_recordings(
    recordings: Iterable[Recording],
) -> tuple[list[Recording], list[Recording], list[Recording]]:
    """Sort by the innermost folder named `fall` or `no-fall`; the rest is ordinary life.

    CMU's falls and acrobatics are in none of the three.
    """
    groups: dict[str, list[Recording]] = {"fall": [], "no-fall": [], "": []}
    for recording in filterfalse(is_acrobatic, recordings):
        folders = reversed(PurePath(recording.name).parent.parts)
        groups[next((name for name in folders if name in groups), "")].append(recording)
    return groups["fall"], groups["no-fall"], groups[""]


def score_falls(
    falls: Iterable[Recording],
    look_alikes: Iterable[Recording],
    ordinary: Iterable[Recording] = (),
    conditions: Iterable[str] | None = None,
) -> list[FallScores]:
    """Stream every recording through a new monitor under each of `CONDITIONS`, or those named.

    Each of `falls` holds one fall, and the others none.
    """
    tallies = {name: _Tally() for name in conditions or CONDITIONS}
    for recording in falls:
        frames, landed_ns = list(recording.frames()), landing_ns(recording)
        longer = list(held(frames))
        for name, tally in tallies.items():
            condition = CONDITIONS[name]
            played = longer if condition.holds_falls else frames
            tally.add_fall(
                recording.name, _play(recording, played, condition, landed_ns), landed_ns
            )
    for recordings, is_ordinary in ((look_alikes, False), (ordinary, True)):
        for recording in recordings:
            frames = list(recording.frames())
            hours = _hours_in_view(frames) if is_ordinary else None
            for name, tally in tallies.items():
                if not CONDITIONS[name].falls_only:
                    tally.add_other(
                        recording.name, _play(recording, frames, CONDITIONS[name]), hours
                    )
    return [tally.scores(name) for name, tally in tallies.items()]


def falls_table(rows: Sequence[FallScores]) -> tuple[list[str], list[list[str]]]:
    """The header and the cells of a table of scores, without the columns that have no data."""

    def shown(value: float | None, form: str) -> str:
        return "–" if value is None else format(value, form)

    def cells(row: FallScores) -> dict[str, str]:
        found = {"Condition": row.condition}
        if row.falls:
            found |= {
                "Falls found": f"{row.found}/{row.falls} ({shown(row.sensitivity, '.0%')})",
                "Within 1 s": str(row.found_in_time),
                "Repeats": str(row.repeats),
                "Delay s (median, longest)": (
                    f"{shown(row.median_delay_s, '.2f')}, {shown(row.longest_delay_s, '.2f')}"
                ),
                "on_floor": str(row.on_floor),
                "Either": str(row.reported),
                "Else impaired": str(row.impaired_instead),
            }
        if row.look_alikes:
            found["False on look-alikes"] = f"{row.false_on_look_alikes}/{row.look_alikes}"
        if row.hours:
            found |= {
                "False in ordinary life": f"{row.false_in_ordinary_life} in {row.hours:.2f} h",
                "An hour": shown(row.false_per_hour, ".2f"),
                "A day, 95% bound": shown(row.false_per_day_95, ".0f"),
                "Ordinary on_floor": str(row.on_floor_in_ordinary_life),
                "Ordinary impaired": str(row.impaired_in_ordinary_life),
            }
        return found

    table = [cells(row) for row in rows]
    header = list(dict.fromkeys(name for row in table for name in row))
    return header, [[row.get(name, "–") for name in header] for row in table]


def landing_ns(recording: Recording) -> int:
    """When a torso had made nine tenths of its greatest drop in two seconds.

    This uses the whole recording, and nothing of the detector.
    """
    drops = []
    for motion in recording.motions():
        stamps_ns = motion.stamps_ns
        heights = median_filter(centres(motion.bodies.positions)[:, 2], 3, mode="nearest")
        for row, end in enumerate(np.searchsorted(stamps_ns, stamps_ns + _LONGEST_FALL_NS)):
            lost = heights[row] - heights[row:end]
            drops.append((lost.max(), int(stamps_ns[row + np.argmax(lost >= 0.9 * lost.max())])))
    if not drops:
        raise HarError(f"{recording.name} is filed as a fall, but nobody is in it")
    return max(drops)[1]


def _hours_in_view(frames: Sequence[Frame]) -> float:
    steps_ns = (b.stamp_ns - a.stamp_ns for a, b in pairwise(frames) if a.ids)
    return sum(step for step in steps_ns if 0 < step <= MAX_STEP_NS) / NS_PER_S / 3600


def _play(
    recording: Recording, frames: Sequence[Frame], condition: Condition, landed_ns: int = 0
) -> list[Alert]:
    levelling = recording.options.levelling
    if condition.turns_sensor:
        levelling = LevellingSettings(levelling.sensor_height_m)  # The tilt comes unannounced.
    settings = SafetySettings(on_floor_after_s=ON_FLOOR_AFTER_S, levelling=levelling)
    outputs = run_pipeline(condition.change(frames, landed_ns), None, safety=settings)
    return [alert for alert in outputs if isinstance(alert, Alert)]
