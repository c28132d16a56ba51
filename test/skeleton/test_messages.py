"""The adapter on rosbags' messages. The system tests run it on rclpy's."""

from dataclasses import replace

import numpy as np
import pytest
from poses import pose
from recorded import assert_same_frames, busy_frames

from har_ros.errors import RecordingError
from har_ros.recordings.rosbag.serialising import serialise, typestore
from har_ros.skeleton import MAX_BODIES, Bodies, Frame, Joint
from har_ros.skeleton.messages import SKELETON_TYPE, SkeletonMessages

NOTHING = np.zeros(0, np.float32)


def message(frame, **fields):
    return replace(typestore().deserialize_cdr(serialise(frame, 1), SKELETON_TYPE), **fields)


def crowd(ids):
    """Each body's head is as far away as its place in the frame, plus one."""
    bodies = [pose(head=(place + 1, 0, 0.7)) for place in range(len(ids))]
    return message(Frame(0, tuple(ids), Bodies.concatenate(bodies)))


def test_a_round_trip_changes_no_bit():
    frames = busy_frames()
    again = [SkeletonMessages().frame(message(frame)) for frame in frames]
    assert_same_frames(again, frames, labelled=False)
    for got, wanted in zip(again, frames, strict=True):
        assert got.bodies.orientations.tobytes() == wanted.bodies.orientations.tobytes()


def test_a_tracker_may_send_only_ids_and_positions():
    frame = Frame(-5, (3,), pose(right_wrist=(3.0, 0.5, 0.7)))
    bare = message(frame, orientations=NOTHING, measured=NOTHING, confidence=NOTHING, layout="")
    assert_same_frames([SkeletonMessages().frame(bare)], [frame])


@pytest.mark.parametrize("field", ["ids", "positions", "orientations", "measured", "confidence"])
def test_arrays_that_do_not_fit_are_refused(field):
    whole = crowd([1, 2])
    with pytest.raises(RecordingError, match="it needs"):
        SkeletonMessages().frame(replace(whole, **{field: getattr(whole, field)[:-1]}))


@pytest.mark.parametrize("value", [0, np.nan, np.inf])
def test_an_empty_body_is_left_out_and_the_others_stay(value):
    spoiled = crowd([1, 2])
    spoiled.positions = np.concatenate([np.full(60, value, np.float32), spoiled.positions[60:]])
    frame = SkeletonMessages().frame(spoiled)
    assert frame.ids == (2,)
    assert frame.bodies.positions[0, Joint.HEAD, 0] == 2


@pytest.mark.parametrize("field", ["orientations", "confidence", "floor"])
@pytest.mark.parametrize("value", [0, -7, np.nan, np.inf])
def test_unusable_numbers_are_cleaned(field, value):
    spoiled = message(busy_frames()[1])
    setattr(spoiled, field, np.full_like(getattr(spoiled, field), value))
    frame = SkeletonMessages().frame(spoiled)
    np.testing.assert_allclose(np.linalg.norm(frame.bodies.orientations, axis=-1), 1, atol=1e-5)
    assert ((frame.bodies.confidence >= 0) & (frame.bodies.confidence <= 1)).all()
    assert frame.floor is None or np.linalg.norm(frame.floor[:3]) == pytest.approx(1)


def test_a_pose_without_a_rotation_is_unknown():
    spoiled = message(busy_frames()[1])
    spoiled.sensor_pose.orientation.z = spoiled.sensor_pose.orientation.w = 0.0
    assert SkeletonMessages().frame(spoiled).sensor_pose is None


def test_a_repeated_id_keeps_its_first_body():
    skeletons = SkeletonMessages()
    frame = skeletons.frame(crowd([7, 7, 8]))
    assert frame.ids == (7, 8)
    assert frame.bodies.positions[:, Joint.HEAD, 0].tolist() == [1, 3]
    assert skeletons.dropped_bodies == 1


def test_a_hundred_bodies_do_not_push_out_those_who_were_there():
    skeletons = SkeletonMessages()
    skeletons.frame(crowd([98, 99]))
    assert skeletons.frame(crowd(range(100))).ids == (*range(MAX_BODIES - 2), 98, 99)


def test_a_time_past_the_range_of_a_stamp_is_refused():
    with pytest.raises(RecordingError, match="2038"):
        serialise(Frame(2**31 * 10**9), 1)
