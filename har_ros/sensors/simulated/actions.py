"""What a simulated person can do, as key poses. No recorded data went into them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from har_ros.sensors.simulated.body_model import STANDING, Pose, both

#: Rows of (share of the action's time, the parts that differ from the pose it began in).
Keys = list[tuple[float, Pose]]


@dataclass(frozen=True, slots=True)
class Action:
    """`keys` takes the seconds that the action is given; the last key's pose is kept after it."""

    label: str
    duration_s: float
    keys: Callable[[float], Keys]
    speed_m_s: float = 0.0


_STRIDE_S = 1.15
_WAVE_S = 0.9
_UPRIGHT = {part: aim for part, aim in STANDING.items() if part != "tip"}
_SEATED = {
    **_UPRIGHT,
    "spine": (-0.08, 0, 1),
    **both(arm=(0.15, 0.2, -1), forearm=(1, -0.15, -0.5)),
    **both(thigh=(1, 0.15, -0.15), shin=(0.05, 0, -1)),
}
_RISING = {
    "spine": (0.75, 0, 1),
    "head": (0.55, 0, 1),
    **both(arm=(0.1, 0.25, -1), forearm=(0.7, 0, -0.8)),
    **both(thigh=(1, 0.12, -0.65), shin=(-0.3, 0, -1)),
}
_KNEES_GIVING = {"spine": (0.35, 0, 1), **both(thigh=(0.4, 0.08, -1), shin=(-0.25, 0, -1))}
_SQUATTING = {**_RISING, **both(thigh=(1, 0.25, 0.05), shin=(-0.75, 0, -1))}
_KNEELING = {**_RISING, **both(thigh=(0.25, 0.1, -1), shin=(-1, 0, 0.05))}
_ON_THE_FLOOR = {
    **_UPRIGHT,
    "spine": (-0.15, 0, 1),
    **both(arm=(-0.45, 0.35, -1), forearm=(-0.3, 0.3, -1)),
    **both(thigh=(1, 0.15, 0.25), shin=(1, 0.05, -0.25)),
}
_SUPINE = {
    **_ON_THE_FLOOR,
    **dict.fromkeys(("spine", "head"), (-1, 0, 0.05)),
    **both(arm=(1, 0.4, -0.05), forearm=(1, 0.2, 0)),
}
_ON_ALL_FOURS = {
    **dict.fromkeys(("spine", "head"), (1, 0, 0.25)),
    **both(arm=(0.1, 0.1, -1), forearm=(0.15, 0, -1), thigh=(0.1, 0.1, -1), shin=(-1, 0, 0.05)),
}
_BRACING = both(arm=(0.5, 0.5, -0.6), forearm=(0.8, 0.2, 0.1))
_SPRAWLED = {
    **_UPRIGHT,
    **both(arm=(0, 0.7, -0.6), forearm=(0.05, 0.5, -0.5), thigh=(0.1, 0.1, -1)),
}


def _walk(duration_s: float) -> Keys:
    # Heel strike, stance, push-off and swing: the forward slope of thigh, shin and the same
    # side's arm, which swings against the leg.
    gait = ((0.42, 0.25, -0.3), (0.05, -0.15, 0), (-0.28, -0.55, 0.25), (0.3, -0.6, 0))
    quarters = max(2, round(4 * duration_s / _STRIDE_S))
    keys: Keys = []
    for quarter in range(1, quarters):
        pose = {"spine": (0.07, 0.03 * math.sin(quarter * math.pi / 2), 1.0)}
        for side, phase in (("left", quarter), ("right", quarter + 2)):
            thigh, shin, arm = gait[phase % 4]
            pose[f"{side}_thigh"], pose[f"{side}_shin"] = (thigh, 0.02, -1), (shin, 0, -1)
            pose[f"{side}_arm"], pose[f"{side}_forearm"] = (arm, 0.18, -1), (0.35 + arm, 0, -1)
        keys.append((quarter / quarters, pose))
    return [*keys, (1, _UPRIGHT)]


def _wave(duration_s: float) -> Keys:
    rising = {"right_arm": (0.2, 1, -0.35), "right_forearm": (0.5, 0.9, 0.3)}
    out = {"right_arm": (0.2, 1, 0.35), "right_forearm": (0.15, 0.75, 1)}
    back = {"right_arm": (0.2, 0.8, 0.8), "right_forearm": (0.15, -0.45, 1)}
    swings = 2 * max(1, round(0.6 * duration_s / _WAVE_S))
    waving = [(0.2 + 0.6 * k / swings, back if k % 2 else out) for k in range(swings + 1)]
    return [(0.1, rising), *waving, (0.9, rising), (1, {})]


def _drink(_: float) -> Keys:
    lifting = {"right_arm": (0.45, 0.25, -1), "right_forearm": (1, -0.3, 0.5)}
    at_lips = {"right_arm": (1, 0.4, -0.45), "right_forearm": (-0.3, -0.6, 1)}
    tipping = {"right_arm": (1, 0.5, -0.05), "right_forearm": (-0.35, -0.75, 0.8)}
    tipping["head"] = (-0.25, 0, 1)
    sips = [(0.28, at_lips), (0.45, tipping), (0.62, tipping), (0.74, at_lips)]
    return [(0.14, lifting), *sips, (0.87, lifting), (1, {})]


def _pick_up(_: float) -> Keys:
    reaching = {**_RISING, "spine": (1, 0, -0.1), "head": (1, 0, -0.2)}
    reaching |= both(arm=(0.1, 0, -1), forearm=(0.15, 0, -1))
    return [(0.14, _KNEES_GIVING), (0.46, reaching), (0.54, reaching), (0.78, _RISING), (1, {})]


def _topple(forward_deg: float, sideways_deg: float) -> Callable[[float], Keys]:
    """Fall like a pole, ever faster, with the knees giving way and the arms thrown out."""

    def tipped(share: float) -> Pose:
        return {"tip": (share * forward_deg, share * sideways_deg, 0)}

    arms_in = both(arm=(0.8, -0.1, -1), forearm=(1, 0, 0)) if sideways_deg else {}
    return _through(
        (0.35, tipped(0.1)),
        (0.6, {**_KNEES_GIVING, **_BRACING, **arms_in, **tipped(0.38)}),
        (0.88, {**_SPRAWLED, **arms_in, **tipped(0.97)}),
        (1, {**_SPRAWLED, **arms_in, **tipped(1)}),
    )


def _through(*keys: tuple[float, Pose]) -> Callable[[float], Keys]:
    return lambda _: list(keys)


_DOWN_TO_THE_FLOOR = _through((0.3, _SQUATTING), (0.55, _ON_THE_FLOOR), (1, _SUPINE))
ACTIONS = {
    "rest": Action("", 2.0, _through((1, {}))),
    "walk": Action("walk", 3.0, _walk, speed_m_s=0.9),
    "wave": Action("wave", 3.6, _wave),
    "drink": Action("drink", 4.2, _drink),
    "pick_up": Action("pick_up", 3.4, _pick_up),
    "sit_down": Action(
        "sit_down",
        2.2,
        _through(
            (0.25, _KNEES_GIVING),
            (0.5, _RISING),
            (0.72, {**_SEATED, "spine": (0.45, 0, 1)}),
            (1, _SEATED),
        ),
    ),
    "stand_up": Action(
        "stand_up",
        2.0,
        _through(
            (0.28, {"spine": (0.55, 0, 1)}), (0.5, _RISING), (0.75, _KNEES_GIVING), (1, _UPRIGHT)
        ),
    ),
    "squat": Action("", 3.0, _through((0.35, _SQUATTING), (0.65, _SQUATTING), (1, {}))),
    "kneel": Action("", 2.5, _through((0.55, _SQUATTING), (1, _KNEELING))),
    "lie_down": Action("lie_down", 6.0, _DOWN_TO_THE_FLOOR),
    "get_up": Action(
        "",
        5.0,
        _through(
            (0.35, {**_ON_THE_FLOOR, "tip": STANDING["tip"]}),
            (0.65, {**_SQUATTING, "tip": STANDING["tip"]}),
            (1, STANDING),
        ),
    ),
    "fall_forward": Action("fall", 1.2, _topple(88, 0)),
    "fall_backward": Action("fall", 1.2, _topple(-88, 0)),
    "fall_sideways": Action("fall", 1.2, _topple(0, 91)),
    "fall_seated": Action(
        "fall",
        0.9,
        _through((0.4, {**_KNEES_GIVING, **_BRACING}), (0.85, _ON_THE_FLOOR), (1, _ON_THE_FLOOR)),
    ),
    "fall_on_all_fours": Action(
        "fall",
        0.8,
        _through((0.35, {**_KNEES_GIVING, **_BRACING}), (0.85, _ON_ALL_FOURS), (1, _ON_ALL_FOURS)),
    ),
    "get_on_all_fours": Action(
        "", 3.5, _through((0.35, _SQUATTING), (0.65, _KNEELING), (1, _ON_ALL_FOURS))
    ),
    "crawl": Action("", 3.0, _through((1, {})), speed_m_s=0.3),
}
