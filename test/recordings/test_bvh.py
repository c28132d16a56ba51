import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recorded import read
from scipy.spatial.transform import Rotation

from har_ros.errors import RecordingError
from har_ros.recordings import load_motions
from har_ros.recordings.formats import catalogue
from har_ros.skeleton import Joint

MIXAMO = "{S}Shoulder {S}Arm {S}ForeArm {S}Hand {S}UpLeg {S}Leg {S}Foot"
Y_UP, Z_UP = np.eye(3), np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def bvh(turns=(), names=MIXAMO, per_m=100, axes=Y_UP, order="ZXY", hips=(0, 0.9, 0), frames=2):
    """A T-pose that faces +z. `turns` gives the angles of the left upper arm."""
    row = [*(axes @ hips * per_m)]

    def node(name, offset, inner, angles=(0, 0, 0), head="JOINT", moves=""):
        row.extend(angles)
        channels = moves + " ".join(f"{axis}rotation" for axis in order)
        start = f"{head} {name}\n{{\n{place(offset)}\nCHANNELS {len(channels.split())} {channels}\n"
        return start + inner() + "}\n"

    def place(offset):
        return "OFFSET {} {} {}".format(*(axes @ offset * per_m))

    def chain(links, end):
        if not links:
            return f"End Site\n{{\n{place(end)}\n}}\n"
        (name, offset, *angles), *rest = links
        return node(name, offset, lambda: chain(rest, end), *angles)

    def body():
        text = chain([("Head", (0, 0.6, 0))], (0, 0.2, 0))
        for side, x in (("Left", 1), ("Right", -1)):
            collar, arm, forearm, hand, thigh, shin, foot = (
                name.format(S=side, s=side[0])
                for name in names.split(" " if "," not in names else ",")
            )
            angles = turns if turns and x > 0 else (0, 0, 0)
            links = [(collar, (0.05 * x, 0.5, 0)), (arm, (0.15 * x, 0, 0), angles)]
            links += [(forearm, (0.3 * x, 0, 0)), (hand, (0.25 * x, 0, 0))]
            text += chain(links, (0.1 * x, 0, 0))
            links = [(thigh, (0.1 * x, 0, 0)), (shin, (0, -0.42, 0)), (foot, (0, -0.4, 0))]
            text += chain(links, (0, -0.08, 0.15))
        return text

    tree = node("Hips", (0, 0.9, 0), body, head="ROOT", moves="Xposition Yposition Zposition ")
    lines = (" ".join(map(str, row)) + "\n") * frames
    return f"HIERARCHY\n{tree}MOTION\nFrames: {frames}\nFrame Time: 0.04\n{lines}"


def frames_of(folder, text, name="clip.bvh"):
    (folder / name).write_bytes(text.encode())
    return read(folder / name)


def test_someone_at_rest_faces_the_sensor_and_stands_on_the_floor(tmp_path):
    first, second = frames_of(tmp_path, bvh(turns=(90, 0, 0)))
    assert (first.ids, second.stamp_ns, first.floor) == ((1,), 40_000_000, (0, 0, 1, 1))
    expected = {
        Joint.HEAD: (3, 0, 0.6),
        Joint.NECK: (3, 0, 0.4),
        Joint.LEFT_WRIST: (3, -0.2, 0.95),
        Joint.RIGHT_WRIST: (3, 0.75, 0.4),
        Joint.LEFT_FOOT: (2.85, -0.1, -1),
    }
    np.testing.assert_allclose(
        first.bodies.positions[0, [*expected]], [*expected.values()], atol=1e-6
    )


@settings(max_examples=25, deadline=None)
@given(st.tuples(*[st.floats(-180, 180)] * 3), st.permutations("XYZ").map("".join))
def test_any_rotation_in_any_order_moves_the_elbow_as_scipy_does(tmp_path_factory, turns, order):
    frame, _ = frames_of(tmp_path_factory.mktemp("bvh"), bvh(turns, order=order))
    x, y, z = Rotation.from_euler(order, turns, degrees=True).apply([0.3, 0, 0])
    shoulder, elbow = frame.bodies.positions[0, [Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW]]
    np.testing.assert_allclose(elbow - shoulder, (-z, -x, y), atol=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        bvh(names=MIXAMO.replace("{S}", "mixamorig:{S}")),
        bvh(names="{S}Collar {S}Shoulder {S}Elbow {S}Wrist {S}Hip {S}Knee {S}Ankle"),
        bvh(names="shoulder.{s} upper_arm.{s} forearm.{s} hand.{s} thigh.{s} shin.{s} foot.{s}"),
        bvh(names="{s}Collar {s}Shldr {s}ForeArm {s}Hand {s}Thigh {s}Shin {s}Foot"),
        bvh(names="B {s} Clavicle,B {s} UpperArm,{s} Forearm,{s} Hand,{s} Thigh,{s} Calf,{s} Foot"),
        *(bvh(per_m=per_m) for per_m in (1, 1000, 1 / 0.0254, 1 / 0.056444)),
        bvh(axes=Z_UP),
        bvh(hips=(5, 0, -2)),
        "\ufeff" + bvh().replace("\n", "\r\n").replace(".", ","),
        bvh().replace("\n{", " {").replace("Frames: 2", "Frames:\t3"),
    ],
    ids=range(13),
)
def test_other_names_units_axes_and_spellings_give_the_same_body(tmp_path, text):
    (got, _), (wanted, _) = frames_of(tmp_path, text, "any.txt"), frames_of(tmp_path, bvh())
    np.testing.assert_allclose(got.bodies.positions, wanted.bodies.positions, atol=1e-5)


def test_someone_who_lies_along_z_stays_lying(tmp_path):
    text = bvh(hips=(0, 0.15, 0.9)).replace("90.0 0 0 0 ", "90.0 0 90 0 ")
    frame, _ = frames_of(tmp_path, text)
    np.testing.assert_allclose(frame.bodies.positions[0, :15, 2], -0.85, atol=1e-5)


def test_a_folder_of_clips_is_found(tmp_path):
    for label in ("wave", "wait"):
        (tmp_path / label).mkdir()
        (tmp_path / label / "1.BVH").write_text(bvh())
    assert [motion.label for motion in load_motions(tmp_path)] == ["wait", "wave"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Frames: 2", "Frames: 9", "cut short, with 2 of 9"),
        ("Frames: 2", "Frames: 2000000", "the limit is 1000000"),
        ("Time: 0.04", "Time: 30", "Frame Time, 30,"),
        ("0.04\n", "0.04\n1 ", "frame 1 does not have one number for each"),
        ("MOTION", "", "no MOTION section"),
        ("}\nMOTION", "MOTION", "an open brace"),
        ("MOTION", "ROOT Other\n{\n}\nMOTION", "several ROOTs"),
        ("JOINT Head", "JOINT a\n" * 1000 + "JOINT Head", "over 1000 joints"),
        ("LeftForeArm", "Bone7", "named like left_elbow"),
    ],
    ids=range(9),
)
def test_a_faulty_file_is_refused_with_its_fault(tmp_path, old, new, message):
    with pytest.raises(RecordingError, match=message):
        frames_of(tmp_path, bvh().replace(old, new))


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "MAX_FILE_BYTES", 100)
    with pytest.raises(RecordingError, match="over the limit"):
        frames_of(tmp_path, bvh())
