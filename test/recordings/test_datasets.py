import shutil
import zipfile
from functools import cache

import numpy as np
import pytest

from har_ros.errors import RecordingError
from har_ros.recordings import load_motions, open_recording, open_recordings, write_recording
from har_ros.recordings.datasets import DATASETS, find_dataset, load_dataset
from har_ros.skeleton import MAX_STEP_NS, Joint

load = cache(load_dataset)


def clips(name, data, label):
    return [clip for motion in load(name, data) for clip in motion.clips() if clip.label == label]


@pytest.mark.parametrize(
    ("name", "motions", "spans", "labels", "subjects"),
    [
        ("cad60", 68, 68, 14, 4),
        ("msr-action3d", 557, 557, 20, 10),
        ("utkinect", 20, 199, 10, 10),
        ("kard", 540, 540, 18, 10),
        ("msr-daily", 319, 319, 16, 10),
        ("kimore", 29, 29, 5, 6),
        ("precog", 70, 350, 8, 12),
    ],
)
def test_each_set_is_read_whole_and_clean(data, name, motions, spans, labels, subjects):
    found = load(name, data)
    assert len(found) == motions
    assert sum(len(motion.clips()) for motion in found) == spans
    assert len({span.label for motion in found for span in motion.spans}) == labels
    assert len({motion.subject for motion in found}) == subjects
    assert len({motion.bodies.positions.tobytes() for motion in found}) == motions
    assert all((np.diff(motion.stamps_ns) > 0).all() for motion in found)

    joints = np.concatenate([motion.bodies.positions for motion in found])
    assert np.nanmin(joints[..., 0]) > 0.3
    assert 0.25 < np.nanmedian(joints[:, Joint.NECK, 2] - joints[:, Joint.LEFT_HIP, 2]) < 0.65
    assert np.mean(joints[:, Joint.RIGHT_SHOULDER, 1] > joints[:, Joint.LEFT_SHOULDER, 1]) > 0.9


@pytest.mark.parametrize(
    ("name", "label", "share"),
    [
        ("cad60", "talking_on_the_phone", 0.75),  # One of the four is left-handed.
        ("msr-action3d", "high_arm_wave", 0.95),
        ("utkinect", "throw", 0.7),
        ("kard", "phone_call", 0.95),
        ("msr-daily", "drink", 0.7),
        ("precog", "right_punch", 0.8),
    ],
)
def test_a_raised_right_hand_is_the_right_hand(data, name, label, share):
    wrists = [Joint.LEFT_WRIST, Joint.RIGHT_WRIST]
    heights = [
        np.percentile(c.bodies.positions[:, wrists, 2], 90, 0) for c in clips(name, data, label)
    ]
    assert np.mean([right > left for left, right in heights]) >= share


def test_kimore_follows_the_exerciser_past_a_second_body(data):
    (motion,) = (
        m for m in load("kimore", data) if (m.subject, m.label) == ("kimore:8", "arm_lifting")
    )
    assert len(motion) == 602
    assert np.ptp(motion.bodies.positions[:, Joint.PELVIS], axis=0).max() < 0.3


def test_utkinect_is_one_unbroken_stream_a_file_at_its_true_rate(data):
    path = data / "utkinect.zip/utkinect/joints/joints_s01_e02.txt"
    frames = list(open_recording(path).frames())
    steps_ns = np.diff([frame.stamp_ns for frame in frames])
    assert np.median(steps_ns) == pytest.approx(1e9 / 15)
    assert steps_ns.max() <= MAX_STEP_NS
    assert not all(frame.ids for frame in frames)

    (levelled,) = load_motions(path)
    assert levelled.spans == load("utkinect", data)[1].spans
    assert levelled.spans[0].end_ns == 270 * 10**9 // 60  # The modified label; the original is 192.


def test_a_set_is_found_under_any_name_as_a_zip_or_a_folder(data, tmp_path):
    (tmp_path / "zipped").mkdir()
    shutil.copy(data / "utkinect.zip", tmp_path / "zipped" / "download (1).zip")
    with zipfile.ZipFile(data / "utkinect.zip") as archive:
        archive.extractall(tmp_path / "unpacked")
    (tmp_path / "unpacked" / "utkinect").rename(tmp_path / "unpacked" / "kard")
    for folder in ("zipped", "unpacked"):
        assert sum(len(m.spans) for m in load_dataset("utkinect", tmp_path / folder)) == 199
        assert find_dataset("kard", tmp_path / folder) == []
    assert len(open_recordings(tmp_path / "unpacked")) == 20


def test_one_persons_folder_opens_without_the_recordings_that_have_no_label(data, tmp_path):
    with zipfile.ZipFile(data / "cad60.zip") as archive:
        for name in ("activityLabel.txt", "0510163444.txt"):
            (tmp_path / "data2").mkdir(exist_ok=True)
            (tmp_path / "data2" / name).write_bytes(archive.read(f"cad60/data2/{name}"))
    shutil.copy(tmp_path / "data2" / "0510163444.txt", tmp_path / "data2" / "0000000000.txt")
    (motion,) = load_motions(tmp_path / "data2")
    assert (motion.subject, motion.label) == ("cad60:2", "opening_pill_container")


@pytest.mark.parametrize("kept_bytes", [0, 1000])
def test_a_truncated_file_of_a_set_is_named(data, tmp_path, kept_bytes):
    name = "a01_s01_e01_realworld.txt"
    with zipfile.ZipFile(data / "kard.zip") as archive:
        (tmp_path / name).write_bytes(archive.read(f"kard/realworld/{name}")[:kept_bytes])
    with pytest.raises(RecordingError, match=f"{name} is not a whole KARD recording"):
        load_motions(tmp_path / name)


def test_a_missing_set_says_where_to_get_it(tmp_path):
    with pytest.raises(RecordingError, match=DATASETS["kard"].home):
        load_dataset("kard", tmp_path)


@pytest.mark.parametrize("name", ["clip.csv", "clip.mcap"])
def test_a_converted_recording_keeps_the_name_of_its_set(data, tmp_path, name):
    recording = open_recording(data / "kard.zip/kard/realworld/a01_s03_e01_realworld.txt")
    write_recording(recording.frames(), tmp_path / name)
    assert [motion.subject for motion in load_motions(tmp_path / name)] == ["kard:3"]


def test_cmu_is_read_in_metres_at_the_rate_of_its_index(tmp_path):
    (tmp_path / "joints").mkdir()
    (tmp_path / "index.csv").write_text("clip,subject,trial,frames,fps,x\n07_02,7,2,13,6,\n")
    joints = np.zeros((13, 20, 3), np.float16)
    joints[:, 4] = (4, 25, 0)  # the left shoulder of someone who faces along z
    for name in ("07_01", "07_02"):
        np.save(tmp_path / "joints" / name, joints)
    usual, slow = load_dataset("cmu", tmp_path)
    assert (usual.duration_s, slow.duration_s, slow.subject) == (1, 2, "cmu:7")
    shoulder = slow.bodies.positions[0, Joint.LEFT_SHOULDER]
    assert shoulder == pytest.approx((4, -0.226, 0.411), abs=1e-3)


@pytest.mark.parametrize("kept_bytes", [0, 50, 500])
def test_a_truncated_array_is_named(tmp_path, kept_bytes):
    np.save(path := tmp_path / "07_01.npy", np.ones((13, 20, 3)))
    path.write_bytes(path.read_bytes()[:kept_bytes])
    with pytest.raises(RecordingError, match="not a whole CMU"):
        load_motions(path)


@pytest.mark.parametrize(("name", "count"), [("humanact12", 1191), ("gist-gait", 180)])
def test_the_background_sets_are_upright_and_not_mirrored(data, name, count):
    found = load(name, data)
    assert len(found) == count
    assert all((np.diff(motion.stamps_ns) > 0).all() for motion in found)
    joints = np.concatenate([motion.bodies.positions for motion in found]).swapaxes(0, 1)
    up = joints[Joint.NECK] - joints[Joint.PELVIS]
    ahead = np.cross(joints[Joint.LEFT_HIP] - joints[Joint.RIGHT_HIP], up)
    toes = joints[Joint.LEFT_FOOT] - joints[Joint.LEFT_ANKLE]
    assert np.nanmedian(up[:, 2]) > 0.4
    assert np.mean((ahead * toes).sum(1) > 0) > 0.7


@pytest.mark.parametrize(
    ("file", "subject", "label", "head_m"),
    [
        ("accad/Female1/Female1_A09_LieT2.bvh", "accad:female1", "lie", (0, 0.4)),
        ("accad/Male1/Male1_A1_Stand.bvh", "accad:male1", "stand", (1.5, 1.9)),
        (
            "accad/Female1/Female1_B21_S2_PutDownBoxToWalk.bvh",
            "accad:female1",
            "put_down_box_to_walk",
            (0.8, 1.7),
        ),
        ("reactidle/genuine/003_genuine.bvh", "reactidle:3", "idle", (1.2, 1.7)),
    ],
)
def test_the_bvh_sets_are_named_and_stand_on_the_floor(data, file, subject, label, head_m):
    (motion,) = load_motions(data / f"{file.partition('/')[0]}.zip" / file)
    assert (motion.subject, motion.label) == (subject, label)
    heights_m = motion.bodies.positions[..., 2] + 1  # the sensor is a metre above the floor
    assert head_m[0] < np.median(heights_m[:, Joint.HEAD]) < head_m[1]
    assert abs(np.median(np.nanmin(heights_m, axis=1))) < 0.1


@pytest.mark.parametrize(("name", "count"), [("accad", 85), ("reactidle", 10)])
def test_every_file_of_the_bvh_sets_is_known(data, name, count):
    assert len(find_dataset(name, data)) == count
