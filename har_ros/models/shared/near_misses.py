"""Made-up movement that is no activity, from which a model learns what to leave unnamed."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from har_ros.models.shared.arms import Key, gesture
from har_ros.models.shared.stooping import stoop
from har_ros.models.shared.trace import Trace

_MOUTH = np.array([0.1, 0.0, 0.15])


def near_miss(body: Trace, random: Generator) -> Trace:
    """A few seconds of some movement on an upright, calm `body`, which may be a single pose."""
    if random.random() < 0.14:
        return stoop(body, random, reaching=False)
    kinds, shares = zip(*_KINDS.items(), strict=True)
    right, left = kinds[random.choice(len(kinds), p=shares)](random)
    if random.random() < 0.5:
        right, left = left, right
    return gesture(body, right, left, random.uniform(0.4, 1.1))


def _anywhere(random: Generator) -> Key:
    """Within reach, but not at the mouth or the ear, where a hand drinks or phones."""
    while True:
        key = Key(*random.uniform((0.35, 0.0, -0.2, -0.45, 0), (1.1, 0.55, 0.7, 0.55, 1.3)))
        if np.linalg.norm(key[1:4] - _MOUTH) > 0.25 and (key.forward > 0.15 or key.out > 0.2):
            return key


def _strokes(random: Generator) -> list[Key]:
    """Reaching, pointing, swiping, stretching or drawing in the air."""
    keys = []
    for _ in range(random.integers(1, 5)):
        keys.append(key := _anywhere(random))
        if random.random() < 0.4:
            keys.append(key.held(random.uniform(0.2, 2)))
    return keys


def _cycles(random: Generator) -> list[Key]:
    """Knocking, beckoning, wiping or circling: anything but side to side with the hand up."""
    centre = _anywhere(random)
    first, second = random.normal(size=(2, 3)) * random.uniform(0.03, 0.13)
    if random.random() < 0.6:
        first[1], second = first[1] * (1 if centre.up < -0.25 else 0.15), 0 * second
    else:
        centre = centre._replace(forward=max(centre.forward, 0.35), up=min(centre.up, 0.1))
    turns_rad = np.arange(random.integers(8, 40)) * np.pi / 4
    places = centre[1:4] + np.outer(np.sin(turns_rad), first) + np.outer(np.cos(turns_rad), second)
    step_s = random.uniform(0.05, 0.2)
    return [centre, *(Key(step_s, x, y, z, centre.lift_rad) for x, y, z in places)]


def _one_or_both(
    keys: Callable[[Generator], list[Key]],
) -> Callable[[Generator], tuple[list[Key], list[Key]]]:
    def arms(random: Generator) -> tuple[list[Key], list[Key]]:
        first = keys(random)
        return first, ([], [], [], first, first, _strokes(random))[random.integers(6)]

    return arms


def _held(
    low: tuple[float, ...], high: tuple[float, ...], arms: int = 2
) -> Callable[[Generator], tuple[list[Key], list[Key]]]:
    def keys(random: Generator) -> tuple[list[Key], list[Key]]:
        key, hold_s = Key(*random.uniform((0.5, *low), (1.2, *high))), random.uniform(0.2, 3.5)
        other = Key(*(key + random.normal(0, 0.02, len(key))))
        return [key, key.held(hold_s)], [other, other.held(hold_s)] * (arms - 1)

    return keys


_KINDS = {
    _one_or_both(_strokes): 0.45,
    _one_or_both(_cycles): 0.23,
    _held((0.1, -0.22, -0.32, 0.1), (0.3, -0.04, 0.1, 1)): 0.1,  # arms crossed
    _held((0.15, 0.02, -0.4, 0), (0.5, 0.1, 0.05, 1)): 0.06,  # hands together
    _held((-0.08, 0.05, 0.12, 0.2), (0.2, 0.16, 0.38, 1.6)): 0.07,  # both hands to the head
    _held((-0.1, 0.02, 0.27, 0.6), (0.15, 0.16, 0.4, 1.6), arms=1): 0.04,  # a hand on the hair
    _held((0.15, -0.12, -0.25, 0.4), (0.35, 0.12, -0.02, 1.4), arms=1): 0.05,  # a look at a watch
}
