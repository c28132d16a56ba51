"""How many falls the safety monitor finds, how soon, and how often it cries wolf."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import PurePath
from statistics import median

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import gammaincinv

from har_ros.errors import HarError
from har_ros.recognition.pipeline import run_pipeline
from har_ros.recognition.safety import Alert
from har_ros.recognition.safety.records import FALL
from har_ros.recordings import Recording
from har_ros.sensors.moving_base import Viewpoint, driving, panning, seen_from
from har_ros.skeleton import MAX_STEP_NS, NS_PER_S, Floats, Frame, to_ns
from har_ros.tracking import LevellingSettings
from har_ros.tracking.levelling import centres
from har_ros.tracking.posture import PosturePoints

_HOLD_S, _HOLD_RATE_HZ, _HOLD_JITTER_M = 5, 30, 0.01
_PITCH_DEG = 25
_LONGEST_FALL_NS = to_ns(2)


@dataclass(frozen=True, slots=True)
class FallScores:
    """The outcome under one condition. Rates and delays are None where there is nothing to divide.

    Attributes:
        found: Falls that raised an alert; `repeats` counts their further alerts.
        false_on_look_alikes, false_in_ordinary_life: Alerts, of any confidence.
        hours: Of ordinary life with someone in view.
        false_per_day_95: The one-sided 95% Poisson bound, for 24 hours with someone in view.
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


def split_fall_recordings(
    recordings: Iterable[Recording],
) -> tuple[list[Recording], list[Recording], list[Recording]]:
    """Sort by the innermost folder named `fall` or `no-fall`; the rest is ordinary life."""
    groups: dict[str, list[Recording]] = {"fall": [], "no-fall": [], "": []}
    for recording in recordings:
        folders = reversed(PurePath(recording.name).parent.parts)
        groups[next((name for name in folders if name in groups), "")].append(recording)
    return groups["fall"], groups["no-fall"], groups[""]


def score_falls(
    falls: Sequence[Recording],
    look_alikes: Sequence[Recording],
    ordinary: Sequence[Recording] = (),
    conditions: Iterable[str] | None = None,
) -> list[FallScores]:
    """Stream every recording through a new monitor under each of `CONDITIONS`, or those named.

    Each of `falls` holds one fall, and the others none.
    """
    landings_ns = [landing_ns(recording) for recording in falls]
    hours = sum(map(_hours_in_view, ordinary))
    rows = []
    for condition in conditions or CONDITIONS:
        raised = [_fall_alerts(recording, condition) for recording in falls]
        delays_s = [
            (alerts[0].reported_ns - landed_ns) / NS_PER_S
            for alerts, landed_ns in zip(raised, landings_ns, strict=True)
            if alerts
        ]
        false = sum(len(_fall_alerts(recording, condition)) for recording in ordinary)
        rows.append(
            FallScores(
                condition,
                len(falls),
                len(delays_s),
                len(delays_s) / len(falls) if falls else None,
                sum(map(len, raised)) - len(delays_s),
                median(delays_s) if delays_s else None,
                max(delays_s, default=None),
                len(look_alikes),
                sum(len(_fall_alerts(recording, condition)) for recording in look_alikes),
                hours,
                false,
                false / hours if hours else None,
                24 * float(gammaincinv(false + 1, 0.95)) / hours if hours else None,
            )
        )
    return rows


def falls_table(rows: Iterable[FallScores]) -> tuple[list[str], list[list[str]]]:
    """The header and the cells of a table of scores."""

    def shown(value: float | None, form: str) -> str:
        return "–" if value is None else format(value, form)

    header = ["Condition", "Falls found", "Repeats", "Delay s (median, longest)"]
    header += ["False on look-alikes", "False in ordinary life", "An hour", "A day, 95% bound"]
    return header, [
        [
            row.condition,
            f"{row.found}/{row.falls} ({shown(row.sensitivity, '.0%')})",
            str(row.repeats),
            f"{shown(row.median_delay_s, '.2f')}, {shown(row.longest_delay_s, '.2f')}",
            f"{row.false_on_look_alikes}/{row.look_alikes}",
            f"{row.false_in_ordinary_life} in {row.hours:.2f} h",
            shown(row.false_per_hour, ".2f"),
            shown(row.false_per_day_95, ".0f"),
        ]
        for row in rows
    ]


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


def _hours_in_view(recording: Recording) -> float:
    steps_ns = (b.stamp_ns - a.stamp_ns for a, b in pairwise(recording.frames()) if a.ids)
    return sum(step for step in steps_ns if 0 < step <= MAX_STEP_NS) / NS_PER_S / 3600


def _fall_alerts(recording: Recording, condition: str) -> list[Alert]:
    levelling = recording.options.levelling
    if condition == _PITCHED:
        levelling = LevellingSettings(levelling.sensor_height_m)  # The tilt comes unannounced.
    frames = CONDITIONS[condition](recording)
    outputs = run_pipeline(frames, None, levelling=levelling)
    return [alert for alert in outputs if isinstance(alert, Alert) and alert.kind == FALL]


def _with_positions(frame: Frame, positions: Floats) -> Frame:
    return replace(frame, bodies=replace(frame.bodies, positions=positions.astype(np.float32)))


def held(frames: Iterable[Frame], seconds: float = _HOLD_S) -> Iterator[Frame]:
    """The frames, and then the last of them again and again with a centimetre of jitter."""
    last = None
    for last in frames:
        yield last
    random = np.random.default_rng(0)
    for tick in range(1, round(seconds * _HOLD_RATE_HZ) + 1):
        if last:
            jittered = random.normal(last.bodies.positions, _HOLD_JITTER_M)
            stamp_ns = last.stamp_ns + to_ns(tick / _HOLD_RATE_HZ)
            yield replace(_with_positions(last, jittered), stamp_ns=stamp_ns)


def _thinned(frames: Iterable[Frame], rate_hz: float) -> Iterator[Frame]:
    last_ns = None
    for frame in frames:
        if last_ns is None or abs(frame.stamp_ns - last_ns) > to_ns(0.9 / rate_hz):
            last_ns = frame.stamp_ns
            yield frame


def _scaled(recording: Recording, stature_m: float) -> Iterator[Frame]:
    """Everything grown or shrunk about the first person's feet, so that they are that tall."""
    bodies = (frame.bodies.positions[0] for frame in recording.frames() if frame.ids)
    figures = [PosturePoints.of(body) for body in islice(bodies, 30)]
    whole = [figure for figure in figures if not math.isnan(figure.stature_m + figure.leg[2][2])]
    if not whole:
        return recording.frames()
    feet, scale = np.array(whole[0].leg[2]), stature_m / median(f.stature_m for f in whole)
    return (
        _with_positions(frame, feet + scale * (frame.bodies.positions - feet))
        for frame in recording.frames()
    )


def _roaming(time_s: float) -> Viewpoint:
    return replace(driving()(time_s), yaw_rad=panning()(time_s).yaw_rad)


_PITCHED = f"sensor pitched {_PITCH_DEG}°"
_LOOKING_DOWN = Viewpoint(pitch_rad=math.radians(_PITCH_DEG))
#: The ways in which recordings are changed before they are played.
CONDITIONS: dict[str, Callable[[Recording], Iterator[Frame]]] = {
    "as recorded": Recording.frames,
    f"last pose held {_HOLD_S} s": lambda r: held(r.frames()),
    _PITCHED: lambda r: seen_from(r.frames(), _LOOKING_DOWN, with_pose=False, with_floor=False),
    "15 frames a second": lambda r: _thinned(r.frames(), 15),
    "10 frames a second": lambda r: _thinned(r.frames(), 10),
    "5 frames a second": lambda r: _thinned(r.frames(), 5),
    "robot moving": lambda r: seen_from(r.frames(), _roaming),
    "body 1.4 m": lambda r: _scaled(r, 1.4),
    "body 2.0 m": lambda r: _scaled(r, 2.0),
}
