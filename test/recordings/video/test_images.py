"""A ROS camera driver's messages, by themselves and in bags."""

import io
import struct

import numpy as np
import pytest
from PIL import Image
from rosbags.convert import convert
from rosbags.rosbag2 import StoragePlugin, Writer
from videos import CORNERS, assert_quarters, camera_info, image, message, quarters

from har_ros.errors import RecordingError
from har_ros.recordings import ReadOptions, open_recording
from har_ros.recordings.rosbag.serialising import typestore
from har_ros.recordings.video.image_messages import colour_of, depth_of, lens_of
from har_ros.recordings.video.pixels import RgbConverter
from har_ros.skeleton import to_ns
from har_ros.vision import Lens

RGB = quarters()
#: By ITU-R BT.601.
Y, U, V = (
    np.rint(
        RGB @ np.array([[65.5, -37.8, 112], [128.6, -74.2, -93.8], [25, 112, -18.2]]) / 255
        + (16, 128, 128)
    )
    .astype(np.uint8)
    .transpose(2, 0, 1)
)
UV, VU = (np.where(np.arange(64) % 2, second, first) for first, second in [(U, V), (V, U)])


def bayer(tile):
    channels = np.tile(np.reshape(["rgb".index(c) for c in tile], (2, 2)), (24, 32))
    return np.take_along_axis(RGB, channels[..., None], 2)


def compressed(array, name, kind="PNG", start=b"", **header):
    Image.fromarray(array).save(packed := io.BytesIO(), kind)
    data = np.frombuffer(start + packed.getvalue(), np.uint8)
    return message("CompressedImage", **header, format=name, data=data)


ENCODED = {
    "rgb8": RGB,
    "bgr8": RGB[..., ::-1],
    "rgba8": np.dstack([RGB, Y]),
    "bgra8": np.dstack([RGB[..., ::-1], Y]),
    "rgb16": (RGB.astype(int) * 256).astype("<u2"),
    "bgr16": (RGB[..., ::-1].astype(int) * 256).astype(">u2"),
    "yuv422_yuy2": np.dstack([Y, UV]),
    "yuv422": np.dstack([UV, Y]),
    "nv12": np.vstack([Y, UV[::2]]),
    "nv21": np.vstack([Y, VU[::2]]),
    **{f"bayer_{tile}8": bayer(tile) for tile in ("rggb", "bggr", "gbrg", "grbg")},
}


@pytest.mark.parametrize("encoding", ENCODED)
@pytest.mark.parametrize("padding", [0, 7])
def test_each_encoding_gives_its_colours(encoding, padding):
    sent = image(ENCODED[encoding], encoding, padding, height=48)
    assert_quarters(colour_of(sent, RgbConverter()))


def test_grey_and_compressed_pictures():
    for sent in (
        image(Y, "mono8", 3),
        image((Y.astype(int) * 256).astype(">u2"), "mono16"),
        compressed(Y, "mono8; png compressed"),
        compressed(Y.astype(np.uint16) * 256, "mono16; png compressed"),
    ):
        np.testing.assert_allclose(colour_of(sent, RgbConverter()), np.dstack([Y] * 3), atol=2)
    assert_quarters(colour_of(compressed(RGB, "rgb8; jpeg compressed bgr8", "JPEG"), None))


def test_depth_is_in_metres_and_zero_where_unknown():
    metres = np.tile([0, 0.5, 2.5, 4], (48, 16))
    millimetres = (metres * 1000).astype(np.uint16)
    inverse = np.where(metres, 10100 / np.maximum(metres, 0.1) - 1009, 0).astype(np.uint16)
    for sent in (
        image(millimetres, "16UC1", 1),
        image(millimetres.astype(">u2"), "16UC1"),
        image(np.where(metres, metres, np.nan).astype("<f4"), "32FC1", 2),
        image(np.where(metres, metres, np.inf).astype(">f4"), "32FC1"),
        compressed(millimetres, "16UC1; compressedDepth png", start=bytes(12)),
        compressed(inverse, "32FC1; compressedDepth", start=struct.pack("<iff", 0, 10100, -1009)),
    ):
        np.testing.assert_allclose(depth_of(sent, RGB), metres, atol=0.002)


def test_a_lens_follows_the_pictures_size_and_an_uncalibrated_one_is_none():
    assert lens_of(camera_info(100, 128, 96), RGB) == Lens(50, 50, 32, 24)
    for info in (camera_info(0), camera_info(1), camera_info(np.nan), camera_info(100, 128, 72)):
        assert lens_of(info, RGB) is None


def test_a_message_that_cannot_be_used_names_its_fault():
    short, cut = image(RGB), compressed(RGB, "jpeg", "JPEG")
    short.data, cut.data = short.data[:-1], cut.data[:-40]
    for sent, cause in [
        (image(RGB, "64FC3"), "encoding '64FC3' is not read"),
        (image(Y.astype("<u2"), "16UC1"), "16UC1 is depth"),
        (short, "9215 bytes in rows of 192"),
        (image(quarters(4100, 4)), "4100×4 are over the limit"),
        (compressed(quarters(4100, 4), "png"), "4100×4 are over the limit"),
        (cut, "not a whole JPEG or PNG"),
        (compressed(RGB, "h264", "BMP"), "'h264' is not"),
    ]:
        with pytest.raises(RecordingError, match=cause):
            colour_of(sent, RgbConverter())
    with pytest.raises(RecordingError, match="is 32×24 and the colour picture 64×48"):
        depth_of(image(np.ones((24, 32), "<u2"), "16UC1"), RGB)
    with pytest.raises(RecordingError, match="use 16UC1 or 32FC1"):
        depth_of(image(RGB), RGB)


def write_bag(path, topics, storage=StoragePlugin.MCAP):
    """Each topic is a function of a stamp, and has three messages a tenth of a second apart."""
    with Writer(path, version=9, storage_plugin=storage) as bag:
        for topic, make in topics.items():
            kind = make(0).__msgtype__
            connection = bag.add_connection(topic, kind, typestore=typestore())
            for stamp_ns in map(to_ns, (1.0, 1.1, 1.2)):
                bag.write(connection, stamp_ns, typestore().serialize_cdr(make(stamp_ns), kind))
    return path


def colour(stamp_ns):
    return image(RGB, stamp_ns=stamp_ns)


def depth(stamp_ns, shape=(48, 64), **header):
    """As many metres as its stamp has seconds, and taken a little before the colour."""
    millimetres = np.full(shape, stamp_ns // 10**6, "<u2")
    return image(millimetres, "16UC1", stamp_ns=max(stamp_ns - to_ns(0.02), 0), **header)


@pytest.mark.parametrize("storage", [*StoragePlugin, "ros1"])
def test_a_bag_of_a_depth_camera_gives_colour_with_its_own_lens_and_depth(
    tmp_path, finder, storage
):
    topics = {
        "/eye/infra1/image_rect_raw": lambda t: image(Y, "mono8", stamp_ns=t, frame_id="infra"),
        "/eye/depth/camera_info": lambda t: camera_info(30, frame_id="infra"),
        "/eye/depth/image_rect_raw": lambda t: depth(t, (24, 32), frame_id="infra"),
        "/eye/color/image_raw/compressed": lambda t: compressed(RGB, "png", stamp_ns=t),
        "/eye/color/image_raw": colour,
        "/eye/color/camera_info": lambda t: camera_info(50),
        "/eye/aligned_depth_to_color/image_raw": depth,
    }
    if storage == "ros1":
        source, path = write_bag(tmp_path / "two", topics), tmp_path / "one.bag"
        convert([source], path, None, 9, None, "file", None, None, (), (), (), ())
    else:
        path = write_bag(tmp_path / "bag", topics, storage)
    recording = open_recording(path)
    for _ in range(2):
        assert [frame.frame_id for frame in recording.frames()] == ["eye_frame"] * 3
    assert [p.stamp_ns for p in finder.pictures] == [*map(to_ns, (1.0, 1.1, 1.2))]
    assert [p.depth_m[0, 0] for p in finder.pictures] == pytest.approx([1.0, 1.1, 1.2])
    assert {p.lens for p in finder.pictures} == {Lens(50, 50, 32, 24)}
    assert tuple(finder.pictures[0].rgb[0, 0]) == CORNERS[0]


def test_depth_from_another_lens_is_used_only_when_it_is_named(tmp_path, finder, caplog):
    topics = {"/rgb": colour, "/depth": lambda t: depth(t, frame_id="infra")}
    path = write_bag(tmp_path / "bag", topics)
    for asked, is_used in ((None, False), ("depth", True), ("none", False)):
        list(open_recording(path, ReadOptions(depth_topic=asked)).frames())
        assert (finder.pictures[-1].depth_m is not None) == is_used
    assert "--depth-topic" in caplog.text


def test_a_picture_of_many_megabytes_is_read_from_a_bag(tmp_path, finder):
    path = write_bag(tmp_path / "bag", {"/rgb": lambda t: image(quarters(1280, 720), stamp_ns=t)})
    assert len(list(open_recording(path).frames())) == 3


@pytest.mark.parametrize(
    ("topics", "cause"),
    [
        ({"/a": colour, "/b": colour}, r"pictures on the topics \['/a', '/b'\]; choose one"),
        ({"/a": lambda t: image(RGB, "64FC3")}, "'/a': the encoding '64FC3' is not read"),
        ({"/a": colour, "/d": lambda t: depth(t, (24, 32))}, "is 32×24 and the colour picture"),
        ({"/d": depth}, "16UC1 is depth"),
    ],
)
def test_a_bag_whose_pictures_cannot_be_used_is_refused(tmp_path, finder, topics, cause):
    with pytest.raises(RecordingError, match=cause):
        list(open_recording(write_bag(tmp_path / "bag", topics)).frames())
