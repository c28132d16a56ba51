from dataclasses import replace

import pytest
from watching import LEGS, alerts_of, kinds, scene, seconds, shifted

from har_ros.evaluation.fall_conditions import CONDITIONS, without_joints
from har_ros.recordings import open_recording
from har_ros.skeleton import Bodies, Frame, mid_hip
from har_ros.skeleton import Joint as J

LOWER = (*LEGS, J.LEFT_HIP, J.RIGHT_HIP, J.PELVIS)
LOSSES = {
    "head": (J.HEAD,),
    "neck": (J.NECK,),
    "head and neck": (J.HEAD, J.NECK),
    "one hip": (J.LEFT_HIP, J.PELVIS),
    "legs": LEGS,
    "lower body": LOWER,
    "lower body and torso": (*LOWER, J.TORSO),
    "upper body": tuple(joint for joint in J if joint not in LOWER),
}
ALL_BUT_HEAD = tuple(J)[1:]
losses = pytest.mark.parametrize("lost", LOSSES.values(), ids=LOSSES)


def losing(frames, joints, start_s=0.0, end_s=1e9):
    changed = zip(frames, without_joints(frames, joints), strict=True)
    return [less if start_s <= seconds(frame) < end_s else frame for frame, less in changed]


@losses
@pytest.mark.parametrize("from_s", [0, 2.1])
@pytest.mark.parametrize("fall", ["fall_forward", "fall_sideways", "fall_seated"])
def test_a_fall_is_seen_in_what_is_left(fall, lost, from_s):
    frames = losing(scene(fall, ("rest", 3)), lost, from_s)
    assert kinds(frames, on_floor_after_s=4) == ["fall", "on_floor"]


@losses
@pytest.mark.parametrize("action", ["sit_down", "pick_up", "squat", "kneel"])
def test_daily_movement_raises_nothing_in_what_is_left(action, lost):
    assert (
        kinds(
            losing(scene(("walk", 2), action, ("rest", 4), place=(4, 0)), lost), on_floor_after_s=4
        )
        == []
    )


@losses
def test_lying_down_and_getting_up(lost):
    frames = losing(scene(("walk", 2), "lie_down", ("rest", 3), "get_up", place=(4, 0)), lost)
    assert kinds(frames, on_floor_after_s=4) == ["on_floor", "recovered"]


@pytest.mark.parametrize("pitch", ["sensor pitched 25°", "sensor pitched 50°"])
@pytest.mark.parametrize("lost", [LEGS, LOSSES["one hip"], LOSSES["head and neck"]])
@pytest.mark.parametrize("fall", ["fall_backward", "fall_seated"])
def test_what_is_left_shows_the_pitch(fall, lost, pitch):
    frames = list(CONDITIONS[pitch].change(scene(fall, ("rest", 3)), 0))
    assert kinds(losing(frames, lost)) == ["fall"]


@pytest.mark.parametrize("fall", ["fall_backward", "fall_sideways", "fall_seated"])
def test_joints_that_come_and_go(fall):
    frames = CONDITIONS["joints come and go"].change(scene(fall, ("rest", 3)), 0)
    assert kinds(frames, on_floor_after_s=4) == ["fall", "on_floor"]


def test_too_few_joints_are_reported_unless_they_are_soon_back():
    frames = scene(("rest", 4))
    (alert,) = alerts_of(losing(frames, ALL_BUT_HEAD))
    assert (alert.kind, "too few" in alert.detail) == ("impaired", True)
    assert kinds(losing(frames, ALL_BUT_HEAD, 2, 3.5)) == []


def test_someone_who_moves_is_not_inactive_for_having_begun_with_lost_joints():
    frames = losing(scene(*["wave"] * 3, pause_s=0.5), LOSSES["upper body"], 0, 0.5)
    assert kinds(frames, inactive_after_s=6) == []


@pytest.mark.parametrize(("script", "offset"), [("rest", (0, 0, 0)), ("fall_forward", (3, 0, 0))])
def test_pinned_hips_are_reported(script, offset):
    def centred(frame):
        positions = frame.bodies.positions
        return replace(frame, bodies=Bodies.from_raw(positions - mid_hip(positions)[:, None]))

    frames = [shifted(centred(frame), offset) for frame in scene(script, ("rest", 3))]
    (alert,) = alerts_of(frames, on_floor_after_s=4)
    assert (alert.kind, "hips never move" in alert.detail) == ("impaired", True)


@pytest.mark.parametrize("clip", ["a13_s01_e02", "a13_s08_e02", "a20_s06_e01", "a20_s06_e03"])
def test_a_real_bend_with_hidden_hips_is_no_fall(data, clip):
    path = data / f"msr-action3d.zip/msr-action3d/skeleton3D/{clip}_skeleton3D.txt"
    assert kinds(losing(list(open_recording(path).frames()), LOWER)) == []


@pytest.mark.parametrize("empty_s", [0, 1, 6])
def test_someone_who_falls_out_of_view_with_hidden_hips_is_reported(empty_s):
    frames = losing(scene("fall_backward", ("rest", 9)), LOWER)
    seen = [frame for frame in frames if seconds(frame) < 3.5]
    gone = [Frame(f.stamp_ns) for f in frames if 3.5 <= seconds(f) < 3.5 + empty_s]
    assert kinds(seen + gone) == ["fall"]
