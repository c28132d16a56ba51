"""Videos and camera messages made for tests, and a finder that needs no pose network."""

from fractions import Fraction

import numpy as np
import pytest

from har_ros.recordings.rosbag.serialising import typestore
from har_ros.skeleton import NS_PER_S, Frame
from har_ros.vision import BlindError

av = pytest.importorskip("av", reason="needs the camera extra: run ./har test")

RED, GREEN, BLUE, WHITE = CORNERS = [(220, 30, 30), (30, 220, 30), (30, 30, 220), (220, 220, 220)]


def quarters(width=64, height=48):
    """Red and green above blue and white."""
    colours = np.array(CORNERS, np.uint8).reshape(2, 2, 3)
    return colours.repeat(height // 2, 0).repeat(width // 2, 1)


def assert_quarters(rgb, width=64, height=48):
    assert rgb.shape == (height, width, 3)
    middles = rgb[height // 4 :: height // 2, width // 4 :: width // 2].reshape(4, 3)
    np.testing.assert_allclose(middles, CORNERS, atol=12)


def greys(count):
    """Pictures whose brightness tells their number to `number_of`."""
    return [np.full((48, 64, 3), 20 + 5 * number, np.uint8) for number in range(count)]


def number_of(rgb):
    return round((rgb.mean() - 20) / 5)


def write_video(
    path, pictures, codec="libx264", pixels="yuv420p", times_ms=None, prepare=None, **container
):
    """At 25 pictures a second, unless each has its time. `prepare` gets the stream."""
    with av.open(str(path), "w", **container) as output:
        quiet = {"x265-params": "log-level=none:pools=none"} if codec == "libx265" else {}
        encoder = (stream := output.add_stream(codec, 25, quiet)).codec_context
        encoder.height, encoder.width, _ = pictures[0].shape
        encoder.pix_fmt, encoder.thread_count = pixels, 1
        if times_ms:
            encoder.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for number, rgb in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts = times_ms[number] if times_ms else number
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


class NotingFinder:
    """Notes each picture and finds nobody. It takes a black picture for a blind one."""

    def __init__(self):
        self.pictures, self.fovs_deg = [], []

    def open(self, fov_deg):
        self.fovs_deg.append(fov_deg)
        return self

    def find(self, picture):
        self.pictures.append(picture)
        if picture.rgb.max() < 8:
            raise BlindError("the picture is black")
        return Frame(picture.stamp_ns, layout="camera")


def message(kind, stamp_ns=NS_PER_S, frame_id="eye_optical_frame", **fields):
    """One of rosbags' `sensor_msgs`."""
    types = typestore().types
    stamp = types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, NS_PER_S))
    return types[f"sensor_msgs/msg/{kind}"](types["std_msgs/msg/Header"](stamp, frame_id), **fields)


def image(array, encoding="rgb8", padding=0, height=None, **header):
    rows = np.ascontiguousarray(array).reshape(len(array), -1).view(np.uint8)
    rows = np.pad(rows, [(0, 0), (0, padding)], constant_values=255)
    fields = {"height": height or len(array), "width": array.shape[1], "step": rows.shape[1]}
    fields["is_bigendian"] = int(array.dtype.byteorder == ">")
    return message("Image", **header, **fields, encoding=encoding, data=rows.ravel())


def camera_info(focal, width=64, height=48, **header):
    k = np.array([focal, 0, width / 2, 0, focal, height / 2, 0, 0, 1], float)
    roi = typestore().types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
    unused = {"distortion_model": "", "d": np.zeros(0), "r": np.zeros(9), "p": np.zeros(12)}
    unused |= {"binning_x": 0, "binning_y": 0, "roi": roi}
    return message("CameraInfo", **header, height=height, width=width, k=k, **unused)
