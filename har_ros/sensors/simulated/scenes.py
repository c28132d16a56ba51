"""Scripts of actions, played as a sensor would see them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from har_ros.sensors.simulated.actions import ACTIONS
from har_ros.sensors.simulated.body_model import PARTS, STANDING, joint_positions
from har_ros.skeleton import JOINT_NAMES, Bodies, Floats, Frame, to_ns

LAYOUT = "simulated"
SENSOR_HEIGHT_M = 1.0

#: Trackers are least sure of the ends of the limbs.
_NOISE_GAIN = np.array(
    [2.0 if name.endswith(("wrist", "hand", "ankle", "foot")) else 1.0 for name in JOINT_NAMES]
)
_DRIFT_S = 0.25
_SWAY_S = 1.2
_SWAY = 0.015
_TIP = PARTS.index("tip")


@dataclass(frozen=True, slots=True)
class Person:
    """Someone who does one thing after another, and is out of view before and after.

    Attributes:
        script: Names from `ACTIONS`, each alone or as `(name, seconds)`. An action starts from
            the pose that the last one left, so a fall after `sit_down` is a fall from a chair,
            and a fall that is given many seconds is a slow collapse.
        place: Where the feet start, `(x, y)` in metres.
        heading_rad: Counter-clockwise from facing the sensor. It is also the way they walk.
        pause_s: The rest before the first action and after each one.
    """

    script: Sequence[str | tuple[str, float]] = ("wave",)
    place: tuple[float, float] = (3.0, 0.0)
    heading_rad: float = 0.0
    height_m: float = 1.72
    id: int = 1
    start_s: float = 0.0
    pause_s: float = 1.5


def simulate(
    people: Sequence[Person], *, rate_hz: float = 30.0, seed: int = 0, noise_m: float = 0.004
) -> list[Frame]:
    """Labelled frames from a level sensor that knows the floor, from time 0 to the last rest.

    >>> frames = simulate([Person([("wave", 2.0)], pause_s=1.0)], rate_hz=10)
    >>> len(frames), frames[0].labels, frames[20].labels
    (40, ('',), ('wave',))
    """
    positions, labels, ids, ticks = [], [], [], []
    for number, person in enumerate(people):
        joints, own_labels = _act(person, rate_hz, noise_m, np.random.default_rng([seed, number]))
        positions.append(joints)
        labels += own_labels
        ids += [person.id] * len(joints)
        ticks += [round(person.start_s * rate_hz) + row for row in range(len(joints))]
    bodies = Bodies.from_raw(np.concatenate(positions))
    order = np.argsort(ticks, kind="stable")
    rows_by_tick = np.split(order, np.cumsum(np.bincount(ticks))[:-1])
    return [
        Frame(
            to_ns(tick / rate_hz),
            tuple(ids[row] for row in rows),
            bodies[rows],
            LAYOUT,
            floor=(0.0, 0.0, 1.0, SENSOR_HEIGHT_M),
            labels=tuple(labels[row] for row in rows),
        )
        for tick, rows in enumerate(rows_by_tick)
    ]


def demo_scene() -> Iterator[Frame]:
    """One person walks in, waves, sits down, drinks, stands up, falls and stays on the floor."""
    script = ("walk", "wave", "sit_down", "drink", "stand_up", "fall_sideways", ("rest", 2.0))
    return iter(simulate([Person(script, (4.7, 1.2), 0.45, start_s=0.5, pause_s=2.0)]))


def _act(
    person: Person, rate_hz: float, noise_m: float, random: np.random.Generator
) -> tuple[Floats, list[str]]:
    """One person's joints `(T, 20, 3)` as the sensor sees them, and each frame's label."""
    pose = dict(STANDING)
    key_times_s, key_poses = [0.0], [pose]
    step_ends_s, step_labels, walked_m = [0.0], [""], [0.0]
    pause = [("rest", person.pause_s)] if person.pause_s else []
    for step in pause + [part for entry in person.script for part in (entry, *pause)]:
        name, duration_s = (step, ACTIONS[step].duration_s) if isinstance(step, str) else step
        action = ACTIONS[name]
        for share, changes in action.keys(duration_s):
            key_times_s.append(step_ends_s[-1] + share * duration_s)
            key_poses.append({**pose, **changes})
        pose = key_poses[-1]
        step_ends_s.append(key_times_s[-1])
        step_labels.append(action.label)
        walked_m.append(walked_m[-1] + action.speed_m_s * duration_s)

    times_s = np.arange(int(step_ends_s[-1] * rate_hz)) / rate_hz
    keys = np.array([[key[part] for part in PARTS] for key in key_poses], float)
    poses = PchipInterpolator(key_times_s, keys)(times_s)
    poses += _SWAY * _wander(times_s, _SWAY_S, poses.shape[1:], random)
    poses[:, _TIP, 2] += np.degrees(person.heading_rad)
    joints = joint_positions(poses, person.height_m)

    ahead = -np.array([np.cos(person.heading_rad), np.sin(person.heading_rad), 0.0])
    path = PchipInterpolator(step_ends_s, walked_m)(times_s)[:, None] * ahead
    joints += (path + np.array([*person.place, -SENSOR_HEIGHT_M]))[:, None]
    noise = _wander(times_s, _DRIFT_S, joints.shape[1:], random)
    noise += 0.5 * random.standard_normal(joints.shape)
    joints += noise * noise_m * _NOISE_GAIN[:, None]
    return joints, [step_labels[step] for step in np.searchsorted(step_ends_s, times_s)]


def _wander(
    times_s: Floats, period_s: float, shape: tuple[int, ...], random: np.random.Generator
) -> Floats:
    """Smooth noise of about unit size that takes a new course every `period_s`."""
    knots_s = np.arange(int(times_s[-1] / period_s) + 2) * period_s
    knots = random.standard_normal((len(knots_s), *shape))
    return np.asarray(PchipInterpolator(knots_s, knots)(times_s))
