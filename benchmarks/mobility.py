"""Walking speed and time to rise, as the events of the shipped model carry them; and facing.

Settings were chosen on odd subjects, so only even ones are scored.
"""

import csv
import io
import math
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, groupby

import numpy as np
from bench import Bench
from scipy.io import loadmat
from scipy.ndimage import gaussian_filter1d

from har_ros.evaluation.findings import ResultTable
from har_ros.models import load_model
from har_ros.recognition import Event
from har_ros.recognition.pipeline import run_pipeline
from har_ros.recordings.datasets import DATASETS, find_dataset
from har_ros.sensors.moving_base import driving, seen_from
from har_ros.skeleton import NS_PER_S, Bodies, Floats, Frame, Joint, Motion, Span, mid_hip
from har_ros.skeleton import quaternions as quat
from har_ros.skeleton.layouts import AZURE
from har_ros.tracking import Tracker, facings_rad

Row = list[str]
View = Callable[[Motion], Iterable[Frame]]
_PLAIN_WALK = r"(slow|normal|fast|brisk)? ?walk ?(slow|fast|forward)?"
_model = cache(load_model)


def mobility(bench: Bench) -> ResultTable:
    rows = [
        *_cmu_speeds(bench),
        *_gist_speeds(bench),
        *_real_rises(bench),
        *_cmu_rises(bench),
        *_facings(bench),
    ]
    header = ["Measure", "Given", "Median error", "90th percentile", "Bias"]
    return ResultTable("Errors of speed (m/s), time to rise (s) and facing (rad)", header, rows)


def _wander(
    motion: Motion, shape: Sequence[int], span_s: float, random: np.random.Generator
) -> Floats:
    """Noise of unit size that changes over about `span_s`."""
    frames = span_s * len(motion) / motion.duration_s
    noise = gaussian_filter1d(random.standard_normal((len(motion), *shape)), frames, 0, mode="wrap")
    return np.asarray(noise * np.sqrt(2 * frames * np.sqrt(np.pi)))


def _random(motion: Motion) -> np.random.Generator:
    return np.random.default_rng(motion.bodies.positions[0, 0].view(np.uint32))


def _noisy(motion: Motion) -> Motion:
    """Each joint jitters by 1.5 cm and wanders by as much."""
    random, positions = _random(motion), motion.bodies.positions
    noise = random.standard_normal(positions.shape) + _wander(motion, (20, 3), 0.25, random)
    return replace(motion, bodies=Bodies.from_raw(positions + 0.015 * noise))


def _one_camera(motion: Motion) -> Iterator[Frame]:
    """One picture does not show how large a body is, and so how far away.

    Its size is off by 5% for good, wanders by 2% and jitters by 1%.
    """
    random = _random(motion)
    wrong = 0.05 * random.standard_normal() + 0.02 * _wander(motion, (), 0.5, random)
    wrong += 0.01 * random.standard_normal(len(motion))
    positions = _noisy(motion).bodies.positions * (1 + wrong[:, None, None])
    return replace(motion, bodies=Bodies.from_raw(positions)).frames()


_VIEWS: dict[str, View] = {
    "tracker noise": lambda motion: _noisy(motion).frames(),
    "one camera": _one_camera,
    "driving, with a pose": lambda motion: seen_from(_noisy(motion).frames(), driving()),
    "driving, with no pose": lambda m: seen_from(_noisy(m).frames(), driving(), with_pose=False),
}


def _events(frames: Iterable[Frame], measure: str) -> list[Event]:
    results = run_pipeline(frames, _model())
    return [e for e in results if isinstance(e, Event) and getattr(e, measure) is not None]


def _speed_m_s(frames: Iterable[Frame]) -> float:
    speeds = [event.speed_m_s or 0 for event in _events(frames, "speed_m_s")]
    return float(np.mean(speeds)) if speeds else np.nan


def _row(title: str, errors: Iterable[float]) -> Row:
    every = np.array(list(errors))
    given = np.isfinite(every).sum()
    sizes = (f"{size:.3f}" for size in np.nanpercentile(abs(every), (50, 90)))
    return [title, f"{given} of {len(every)}", *sizes, f"{np.nanmedian(every):+.3f}"]


def _scored(motions: Iterable[Motion]) -> list[Motion]:
    return [m for m in motions if int(m.subject.rpartition(":")[2]) % 2 == 0]


def _cmu(bench: Bench, description: str) -> list[Motion]:
    index = zipfile.Path(bench.data / "cmu.zip", "cmu/index.csv").read_text().splitlines()
    names = {
        f"{row['clip']}.npy"
        for row in csv.DictReader(index)
        if re.fullmatch(description, row["description"], re.I)
    }
    files = (file for file in find_dataset("cmu", bench.data) if file.name in names)
    return _scored(map(DATASETS["cmu"].motion, files))


def _timed_walk_m_s(motion: Motion) -> float:
    """As with a stopwatch: over the middle half of the way. NaN unless it is straight, and 2 m."""
    path = motion.bodies.positions[:, Joint.PELVIS, :2]
    way_m = np.linalg.norm(path - path[0], axis=1)
    if way_m[-1] < max(2, 0.9 * np.linalg.norm(np.diff(path, axis=0), axis=1).sum()):
        return np.nan
    first_ns, last_ns = np.interp(way_m[-1] * np.array([0.25, 0.75]), way_m, motion.stamps_ns)
    return float(way_m[-1] / 2 / (last_ns - first_ns) * NS_PER_S)


def _cmu_walks(bench: Bench) -> list[Motion]:
    return [walk for walk in _cmu(bench, _PLAIN_WALK) if _timed_walk_m_s(walk) > 0]


def _cmu_speeds(bench: Bench) -> Iterator[Row]:
    walks = _cmu_walks(bench)
    for title, view in _VIEWS.items():
        errors = (_speed_m_s(view(walk)) - _timed_walk_m_s(walk) for walk in walks)
        yield _row(f"Speed, CMU, {title}", errors)
    slowed = [replace(walk, stamps_ns=2 * walk.stamps_ns) for walk in walks]
    errors = (_speed_m_s(_noisy(walk).frames()) - _timed_walk_m_s(walk) for walk in slowed)
    yield _row("Speed, CMU, tracker noise, at half the pace", errors)


def _gist_speeds(bench: Bench) -> Iterator[Row]:
    """Sensors 1 and 2 see one stretch, 3 and 4 the next, and 5 and 6 the last."""
    motions = sorted(_scored(bench.raw("gist-gait")), key=lambda motion: motion.name)
    walks = np.reshape([_speed_m_s(motion.frames()) for motion in motions], (-1, 6))
    yield _row("Speed, GIST, two sensors on one stretch", (walks[:, ::2] - walks[:, 1::2]).flat)
    pairs = (a - b for walk in walks for a, b in combinations(walk, 2))
    yield _row("Speed, GIST, any two sensors of a walk", pairs)


def _azure(bench: Bench) -> Motion:
    with zipfile.ZipFile(bench.data / "azure-kinect-sit-to-stand.zip") as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".mat"))
        arrays = loadmat(io.BytesIO(archive.read(name)))
    stamps_ns = np.round(arrays["tstamp"].ravel() * NS_PER_S).astype(np.int64)
    return Motion(stamps_ns, AZURE.to_bodies(arrays["joints"] / AZURE.unit_m))


def _angle_rises(motion: Motion) -> Iterator[Span]:
    """From 5% of the trunk's tilt forward to 95% of the knees' straightening."""
    joints = motion.bodies.positions
    bones = quat.unit(
        np.diff(joints[:, Joint.LEFT_HIP : Joint.PELVIS].reshape(-1, 2, 3, 3), axis=2)
    )
    bends = gaussian_filter1d(np.arccos(quat.dot(bones[:, :, 0], bones[:, :, 1])).mean(1), 1)
    tilts = -quat.unit(joints[:, Joint.NECK] - mid_hip(joints))[:, 0]  # They face the sensor.
    stays = [list(rows) for _, rows in groupby(range(len(bends)), (bends < np.pi / 4).__getitem__)]
    for seated, up in zip(stays[::2], stays[1::2], strict=False):
        straight = bends[up] <= bends[up].min() + 0.05 * (
            np.median(bends[seated]) - bends[up].min()
        )
        late = seated[len(seated) // 2 :]
        upright = tilts[late] <= tilts[late].min() + 0.05 * np.ptp(tilts[late])
        first, last = late[np.flatnonzero(upright)[-1]], up[straight.argmax()]
        yield Span(int(motion.stamps_ns[first]), int(motion.stamps_ns[last]), "stand_up")


def _rise_errors_s(events: Sequence[Event], spans: Iterable[Span]) -> Iterator[float]:
    """For each true rise, by how much the event there times it longer; NaN if none does."""
    for span in spans:
        true_s = (span.end_ns - span.start_ns) / NS_PER_S
        yield _rise_s(events, span.start_ns, span.end_ns) - true_s


def _rise_s(events: Iterable[Event], start_ns: int, end_ns: int) -> float:
    """The time that the event nearest to a span gives."""
    near = [e for e in events if e.start_ns - NS_PER_S < end_ns and (e.end_ns or 0) > start_ns]
    return (near[0].rise_s or np.nan) if near else np.nan


def _real_rises(bench: Bench) -> Iterator[Row]:
    motion = _azure(bench)
    for pace, title in ((1, "as recorded"), (2, "at half the pace")):
        played = replace(motion, stamps_ns=motion.stamps_ns * pace)
        errors = _rise_errors_s(_events(played.frames(), "rise_s"), _angle_rises(played))
        yield _row(f"Rise, Azure Kinect {title}, against joint angles", errors)
    for name in ("utkinect", "kard", "msr-daily"):
        errors_s, elsewhere = [], 0
        for motion in _scored(bench.raw(name)):
            events = _events(motion.frames(), "rise_s")
            spans = [span for span in motion.spans if span.label == "stand_up"]
            own_s = list(_rise_errors_s(events, spans))
            errors_s += own_s
            elsewhere += len(events) - np.isfinite(own_s).sum()
        row = _row(f"Rise, {DATASETS[name].title} (and {elsewhere} outside the labels)", errors_s)
        # Only UTKinect's labels are cut to the movement.
        yield row if name == "utkinect" else [*row[:2], "", "", ""]


def _cmu_rises(bench: Bench) -> Iterator[Row]:
    sits = _cmu(bench, r".*(stool|chair|sit).*(stand|get) up.*|.*up from chair")
    clean = [_events(motion.frames(), "rise_s") for motion in sits]
    for title in list(_VIEWS)[:2]:
        seen = (_events(_VIEWS[title](motion), "rise_s") for motion in sits)
        errors = (
            _rise_s(events, true.start_ns, true.end_ns or 0) - (true.rise_s or 0)
            for events, trues in zip(seen, clean, strict=True)
            for true in trues
        )
        yield _row(f"Rise, CMU, {title}, against none", errors)


def _facing_errors_rad(walk: Motion) -> Iterator[float]:
    """In each frame, against the direction of the whole walk."""
    path = walk.bodies.positions[:, Joint.TORSO]
    x, y, _ = path[3 * len(path) // 4] - path[len(path) // 4]
    for frame in map(Tracker().track, walk.frames()):
        yield math.remainder(facings_rad(frame)[0] - math.atan2(y, x), math.tau)


def _facings(bench: Bench) -> Iterator[Row]:
    sets = {
        "CMU, tracker noise": map(_noisy, _cmu_walks(bench)),
        "GIST": _scored(bench.raw("gist-gait")),
    }
    for title, walks in sets.items():
        yield _row(
            f"Facing, {title}", (error for walk in walks for error in _facing_errors_rad(walk))
        )
