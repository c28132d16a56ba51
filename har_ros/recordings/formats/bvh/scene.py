"""What BVH does not state: the unit, which way is up, the floor, and where a sensor stands."""

from collections.abc import Iterator
from typing import TextIO

import numpy as np

from har_ros.recordings.formats.bvh.hierarchy import Node, parse, positions_of
from har_ros.recordings.formats.bvh.names import find_joints
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import ReadOptions
from har_ros.skeleton import JOINT_COUNT, JOINT_NAMES, Bodies, Floats, Frame, Joint, to_ns
from har_ros.skeleton.layouts import axes_matrix

_UNITS_M = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254}
#: From hip to ankle. No two of the units fit this range at once.
_SHORTEST_LEG_M, _USUAL_LEG_M, _LONGEST_LEG_M = 0.45, 0.82, 1.12
#: A body at rest faces +z in a y-up file, and -y in a z-up file.
_Y_UP, _Z_UP = axes_matrix("right up near"), axes_matrix("right away up")
_SENSOR_DISTANCE_M, _SENSOR_HEIGHT_M = 3.0, 1.0
FLOOR = (0.0, 0.0, 1.0, _SENSOR_HEIGHT_M)
#: The lowest joint of a body on the floor is at most this far from it.
_NEAR_FLOOR_M = 0.15
_UPRIGHT = 0.7
_BLOCK_FRAMES = 4096
_HIPS, _ANKLES = [Joint.LEFT_HIP, Joint.RIGHT_HIP], [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]


def read_bvh(text: TextIO, _: ReadOptions) -> Iterator[Frame]:
    """The frames of one person, with the floor."""
    nodes, step_s, values = parse(text)
    if sum(node.parent is None for node in nodes) > 1:
        raise ValueError("it has several ROOTs, and one person is read from a file")
    joints = find_joints(nodes)
    starts = range(0, len(values), _BLOCK_FRAMES)
    with np.errstate(all="ignore"):
        blocks = [_positions(joints, nodes, values[at : at + _BLOCK_FRAMES]) for at in starts]
        positions = np.concatenate(blocks)
        # The scene is worked out from the frames without a lost number.
        whole = positions[np.isfinite(positions[:, : Joint.PELVIS]).all((1, 2))]
        if not len(whole):
            raise ValueError("no frame has a number in every channel")
        unit_m = _unit_m(whole)
        to_ros = unit_m * (_Z_UP if _is_z_up(whole * unit_m, joints) else _Y_UP)
        whole = whole @ to_ros.T
        x, y, _z = whole[0, Joint.PELVIS]
        sensor = np.array([x - _SENSOR_DISTANCE_M, y, _floor_m(whole) + _SENSOR_HEIGHT_M])
        positions = positions @ to_ros.T - sensor
    for start in starts:
        bodies = Bodies.from_raw(positions[start : start + _BLOCK_FRAMES])
        for row, is_present in enumerate(bodies.present.tolist()):
            yield Frame(
                to_ns((start + row) * step_s),
                (1,) * is_present,
                bodies[row : row + is_present],
                floor=FLOOR,
            )


def _positions(joints: dict[str, Node], nodes: list[Node], values: Floats) -> Floats:
    """`(frames, 20, 3)`. Spines differ between programs, so the trunk follows from the limbs."""
    at = dict(
        zip(joints, positions_of([*joints.values()], nodes, values).swapaxes(0, 1), strict=True)
    )
    at["head"] = (at["head"] + at.get("head_top", at["head"])) / 2
    at["neck"] = (at["left_shoulder"] + at["right_shoulder"]) / 2
    at["pelvis"] = (at["left_hip"] + at["right_hip"]) / 2
    at["torso"] = (at["neck"] + at["pelvis"]) / 2
    positions = np.empty((len(values), JOINT_COUNT, 3))
    for index, name in enumerate(JOINT_NAMES):
        positions[:, index] = at.get(name, np.nan)
    return positions


def _leg_length(positions: Floats) -> float:
    leg = positions[:, [Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_ANKLE]]
    return float(np.median(np.linalg.norm(np.diff(leg, axis=1), axis=-1).sum(-1)))


def _unit_m(positions: Floats) -> float:
    leg = _leg_length(positions)
    if not 0 < leg < np.inf:
        raise ValueError("its legs have no length")
    for name, unit_m in _UNITS_M.items():
        if _SHORTEST_LEG_M <= leg * unit_m <= _LONGEST_LEG_M:
            warn_once(f"BVH states no unit; read in {name}, which the length of the legs fits")
            return unit_m
    warn_once(f"BVH states no unit, and no usual one fits; scaled to legs of {_USUAL_LEG_M} m")
    return _USUAL_LEG_M / leg


def _is_z_up(positions: Floats, joints: dict[str, Node]) -> bool:
    """The format has y up, but Blender writes z up unless it is told otherwise."""
    trunk = positions[:, Joint.NECK] - positions[:, Joint.PELVIS]
    _, along_y, along_z = (trunk / np.linalg.norm(trunk, axis=-1, keepdims=True)).mean(0)
    _, lowest_y, lowest_z = np.median(np.nanmin(positions, axis=1), axis=0)
    thigh = joints["left_knee"].offset
    rests_z_up = -thigh[2] > _UPRIGHT * np.linalg.norm(thigh)
    stands_on_z = along_z > _UPRIGHT and abs(lowest_z) < _NEAR_FLOOR_M
    lies_on_y = -_NEAR_FLOOR_M / 3 < lowest_y < _NEAR_FLOOR_M
    is_z_up = bool(along_y < _UPRIGHT and (rests_z_up or (stands_on_z and not lies_on_y)))
    if is_z_up:
        warn_once("a BVH body is upright along z, so z is read as up")
    return is_z_up


def _floor_m(positions: Floats) -> float:
    """Zero, unless the person stands on another level or is below it."""
    heights = positions[..., 2]
    lowest = np.nanmin(heights, axis=1)
    stands = heights[:, _HIPS].mean(1) - heights[:, _ANKLES].min(1) > 0.9 * _leg_length(positions)
    level = np.percentile(lowest[stands], 10) if stands.any() else min(np.median(lowest), 0)
    return 0.0 if abs(level) < _NEAR_FLOOR_M else float(level)
