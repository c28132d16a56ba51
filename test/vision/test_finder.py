"""The pose network on real clips. Noise, dimming, cropping and a second person are added here."""

import math
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from har_ros.errors import HarError
from har_ros.recognition.pipeline import run_pipeline
from har_ros.skeleton import NS_PER_S, Joint
from har_ros.vision import Lens, Picture, SkeletonFinder

REALSENSE = Lens(617.25, 617.55, 317.39, 245.98)
LEGS = [Joint.LEFT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE]


def noisy(pictures, gain=1.0):
    shape = pictures[0].shape
    noise = 2 * np.random.default_rng(0).standard_normal(pictures[0].size + len(pictures), "f")
    return [
        (rgb * np.float32(gain) + noise[index:][: rgb.size].reshape(shape))
        .clip(0, 255)
        .astype(np.uint8)
        for index, rgb in enumerate(pictures)
    ]


def alerts(frames):
    return [alert.kind for alert in run_pipeline(frames, None)]


def lean_deg(body):
    """Towards the camera."""
    x, _, z = body[Joint.NECK] - body[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]].mean(0)
    return math.degrees(math.atan2(-x, z))


@pytest.fixture
def runs(monkeypatch, weights):
    """Counts each network's runs."""
    from har_ros.vision.networks import Networks

    counts = Counter()

    def count(name):
        run = getattr(Networks, name)
        monkeypatch.setattr(Networks, name, lambda *given: (counts.update([name]), run(*given))[1])

    count("detect")
    count("landmarks")
    return counts


def test_importing_loads_no_camera_library():
    check = "import sys, har_ros.vision; sys.exit(bool({'cv2', 'ai_edge_litert'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_lens_has_its_field_of_view_across_the_picture():
    lens = Lens.from_fov(90, 480, 640)
    assert lens.rays(np.array([[479.5, 319.5]])) == pytest.approx(np.array([[1, 0, 1]]))
    assert Lens.from_fov(None, 480, 640).fx == Lens.from_fov(None, 640, 480).fx
    with pytest.raises(HarError, match="give 10 to 170 degrees"):
        Lens.from_fov(math.nan, 640, 480)


def test_someone_who_faces_the_camera_follows_the_body_convention(clip, find, capfd):
    frame = find(clip("gestures/clap/utd-s1-t1")[:3])[-1]
    (body,) = frame.bodies.positions
    assert frame.layout == "camera"
    assert body[Joint.LEFT_SHOULDER, 1] < body[Joint.RIGHT_SHOULDER, 1] - 0.25
    assert 1.4 < body[Joint.HEAD, 2] - body[Joint.LEFT_ANKLE, 2] < 1.7
    assert body[Joint.LEFT_FOOT, 0] < body[Joint.LEFT_ANKLE, 0]
    assert (frame.bodies.confidence == 1).all()
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["ur-fall-05", "ur-fall-13", "gmdcsa-s1-fall-15"])
def test_a_fall_is_found_and_the_person_is_held_throughout(clip, find, name):
    frames = find(clip(f"falls/fall/{name}", until_s=5))
    assert all(1 in frame.ids for frame in frames)
    assert "fall" in alerts(frames)


@pytest.mark.parametrize("name", ["ur-adl-01", "ur-adl-17"], ids=["squat", "bend in the dark"])
def test_getting_down_is_no_fall(clip, find, name):
    frames = find(clip(f"falls/no-fall/{name}"))
    assert [frame.ids for frame in frames[-60:]].count((1,)) >= 52
    assert alerts(frames) == []


def test_a_fall_is_found_in_a_fifth_of_the_light(clip, find):
    assert "fall" in alerts(find(noisy(clip("falls/fall/ur-fall-05")[25:], gain=0.2)))


def test_someone_lying_half_out_of_view_is_kept_through_stillness_and_darkness(clip, find, runs):
    fall = clip("falls/fall/ur-fall-29")
    still = fall[-1:] * 160
    frames = find([*fall, *noisy(still), *noisy(still[:15], gain=0), *noisy(still, gain=0.6)])
    assert {frame.ids for frame in frames if not frame.blind_reason} == {(1,)}
    assert {"fall", "on_floor"} <= set(alerts(frames))
    assert runs["landmarks"] < 2 * len(fall) + len(still) / 2


def test_someone_who_already_lies_there_is_found(clip, find):
    frames = find(noisy(clip("falls/fall/gmdcsa-s1-fall-15", rate_hz=1)[-1:] * 10))
    (body,) = frames[-1].bodies.positions
    assert abs(body[Joint.HEAD, 2] - body[Joint.PELVIS, 2]) < 0.25


@pytest.mark.parametrize("name", ["76_kitchen", "15_bedroom", "6_bedroom", "54_kitchen"])
def test_furniture_that_the_network_takes_for_a_person_is_nobody(photograph, find, name):
    assert not any(frame.ids for frame in find([photograph(f"nobody/rooms/{name}.jpg")] * 14))


def test_who_walks_out_leaves_nobody_at_the_table(clip, find):
    frames = find(clip("people/one-by-one", rate_hz=10, until_s=22)[160:], rate_hz=10)
    assert frames[10].ids == (1,)
    assert not any(frame.ids for frame in frames[-20:])
    assert alerts(frames) == []


def test_an_empty_still_room_takes_few_runs(photograph, find, runs):
    room = photograph("nobody/rooms/76_kitchen.jpg")[::2, ::2]
    find(noisy([room] * 150))
    assert runs["detect"] <= 13


def test_two_people_keep_their_ids_and_take_their_range_from_depth(photograph, weights):
    finder, without_depth = SkeletonFinder(weights), SkeletonFinder(weights)
    for index in range(15):
        rgb = photograph(f"rgbd/color/{20 + index:05}.jpg")
        depth_m = photograph(f"rgbd/depth/{20 + index:05}.png") / 1000
        frame = finder.find(Picture(rgb, index * NS_PER_S // 10, depth_m, REALSENSE))
        guess = without_depth.find(Picture(rgb, frame.stamp_ns, None, REALSENSE))
        assert frame.ids == guess.ids == (1, 2)
        seated, standing = sorted(frame.bodies.positions[:, Joint.TORSO], key=lambda at: -at[1])
        # The middle of a trunk is about 0.1 m behind the chest.
        assert seated[0] == pytest.approx(np.median(depth_m[260:350, 245:290]) + 0.1, abs=0.1)
        assert standing[0] == pytest.approx(np.median(depth_m[150:290, 430:490]) + 0.1, abs=0.1)
    guessed_m = sorted(guess.bodies.positions[:, Joint.TORSO, 0])
    assert guessed_m == pytest.approx([standing[0], seated[0]], rel=0.25)


@pytest.mark.parametrize("unknown", [0, np.nan, np.inf, 65.535])
def test_depth_without_values_leaves_the_range_to_the_lens(clip, find, unknown):
    pictures = clip("gestures/clap/utd-s1-t1", until_s=0)
    (frame,) = find(pictures, depth_m=np.full((480, 640), unknown, np.float32))
    assert np.array_equal(frame.bodies.positions, find(pictures)[0].bodies.positions)


def test_someone_who_passes_in_front_of_another_takes_no_id_from_them(clip, find):
    passer = clip("gestures/throw/utd-s5-t1", until_s=0)[0][90:470, 270:370]
    pictures = [rgb.copy() for rgb in clip("gestures/clap/utd-s1-t1")]
    for index, rgb in enumerate(pictures):
        rgb[100:, 60 + 11 * index :][:, :100] = passer
    frames = find(pictures)
    before, after = (
        dict(zip(frame.ids, frame.bodies.positions[:, Joint.TORSO, 1], strict=True))
        for frame in (frames[9], frames[-1])
    )
    assert before.keys() == after.keys() == {1, 2}
    stayed, passed = sorted(before, key=lambda person: abs(before[person]))
    assert after[stayed] == pytest.approx(before[stayed], abs=0.1)
    assert after[passed] < before[passed] - 1


def test_people_stand_upright_before_a_level_camera(clip, find):
    # The network alone leans this man by 13°.
    frames = find(clip("falls/fall/ur-fall-29", until_s=1))
    assert abs(np.median([lean_deg(frame.bodies.positions[0]) for frame in frames])) < 5


def test_legs_outside_the_picture_are_lost_and_hips_there_are_inferred(clip, find):
    bodies = find([rgb[60:260] for rgb in clip("gestures/clap/utd-s1-t1")[:4]])[-1].bodies
    assert np.isnan(bodies.positions[0, LEGS]).all()
    assert bodies.confidence[0, [Joint.HEAD, Joint.PELVIS, *LEGS]].tolist() == [1, 0.25, 0, 0, 0, 0]


def test_pictures_between_looks_get_frames_that_keep_moving(clip, find, runs):
    pictures = clip("falls/fall/ur-fall-29", rate_hz=30, until_s=2.3)
    heights = [frame.bodies.positions[0, Joint.NECK, 2] for frame in find(pictures, rate_hz=30)]
    assert (np.diff(heights[-10:]) < 0).sum() >= 8
    assert runs["landmarks"] < 0.7 * len(pictures)


def test_another_size_or_an_earlier_clock_starts_afresh(clip, weights):
    (rgb,), finder = clip("gestures/clap/utd-s1-t1", until_s=0), SkeletonFinder(weights)
    pictures = [(rgb, 5), (rgb, 5), (rgb, 4.5), (rgb[:, 100:], 6), (rgb[:, 100:], 0)]
    found = [finder.find(Picture(rgb, round(s * NS_PER_S))).ids for rgb, s in pictures]
    assert found == [(1,), (1,), (1,), (2,), (3,)]


def test_a_black_or_covered_picture_is_no_empty_room(clip, find):
    (room,) = clip("falls/no-fall/ur-adl-13", until_s=0)
    with_clock = np.zeros_like(room)
    with_clock[8:18, 10:110:4] = 255
    finger = np.broadcast_to(np.linspace((90, 10, 10), (160, 40, 30), 320), room.shape)
    frames = find(noisy([room, 0 * room, with_clock, finger, room]))
    reasons = [
        frame.blind_reason.partition(";")[0].removeprefix("the picture ") for frame in frames
    ]
    assert reasons == ["", "is black", "is black", "shows no detail", ""]


@pytest.mark.parametrize(
    ("live_s", "repeats_s", "frozen_after_s"),
    [(2, [], 4), (0, [], 30), (2, [3], 6)],
    ids=["noisy sensor", "no noise ever", "key frames every 3 s"],
)
def test_a_picture_is_frozen_once_it_repeats_for_longer_than_this_camera_does(
    clip, find, live_s, repeats_s, frozen_after_s
):
    *live, key, last = noisy(clip("falls/no-fall/ur-adl-13", until_s=0) * (2 * live_s + 2))
    before = [*live, *[key] * sum(2 * span_s + 1 for span_s in repeats_s)]
    frames = find([*before, *[last] * (2 * frozen_after_s + 2), last | 1, last[::-1]], rate_hz=2)
    # A new key frame of the same scene does not end it, and movement does.
    *earlier, first, key_frame, moved = ("frozen" in frame.blind_reason for frame in frames)
    assert (any(earlier), first, key_frame, moved) == (False, True, True, False)


def test_a_stream_that_goes_round_a_few_pictures_is_frozen(clip, find):
    live = noisy(clip("falls/no-fall/ur-adl-13", until_s=0) * 4)
    assert "frozen" in find(live + live[-3:] * 4, rate_hz=2)[-1].blind_reason
