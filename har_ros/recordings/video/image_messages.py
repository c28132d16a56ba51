"""Pictures from `sensor_msgs` messages, rclpy's or rosbags'. Needs the `camera` extra."""

import io
import struct
import warnings
from dataclasses import replace
from typing import Any

import av
import numpy as np
from PIL import Image

from har_ros.errors import RecordingError
from har_ros.recordings.video.pixels import MAX_SIDE, RgbConverter, check_size
from har_ros.skeleton import Floats, Frame, to_ns
from har_ros.skeleton.messages import stamp_to_ns
from har_ros.vision import Lens
from har_ros.vision.picture import Pixels

#: Depth goes with a colour picture that was taken within this time of it.
MAX_DEPTH_APART_NS = to_ns(0.07)

#: For each encoding, FFmpeg's format and the bytes of a pixel in its first plane.
_COLOUR = {
    "rgb8": ("rgb24", 3),
    "bgr8": ("bgr24", 3),
    "8UC3": ("bgr24", 3),
    "rgba8": ("rgba", 4),
    "bgra8": ("bgra", 4),
    "8UC4": ("bgra", 4),
    "mono8": ("gray", 1),
    "8UC1": ("gray", 1),
    "rgb16": ("rgb48{order}", 6),
    "bgr16": ("bgr48{order}", 6),
    "mono16": ("gray16{order}", 2),
    "uyvy": ("uyvy422", 2),
    "yuv422": ("uyvy422", 2),
    "yuyv": ("yuyv422", 2),
    "yuv422_yuy2": ("yuyv422", 2),
    "nv12": ("nv12", 1),
    "nv21": ("nv21", 1),
    **{f"bayer_{tile}8": (f"bayer_{tile}8", 1) for tile in ("rggb", "bggr", "gbrg", "grbg")},
}
#: For each encoding, NumPy's type and the metres in one unit (REP-118).
_DEPTH = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
#: `compressedDepth` puts a format and two numbers before its PNG.
_DEPTH_HEADER = struct.Struct("<iff")


def info_topic_of(image_topic: str) -> str:
    """Where ROS's convention puts a camera's `CameraInfo`: beside its pictures."""
    folder, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{folder}{slash}camera_info"


def in_camera_frame(frame: Frame, optical_frame: str) -> Frame:
    """Named after the frame with REP-103 axes that drivers publish beside each optical one."""
    if "_optical" not in optical_frame:
        return frame
    return replace(frame, frame_id=optical_frame.replace("_optical", ""))


def stamp_of(message: Any, arrival_ns: int) -> int:
    """When a picture was taken, or else when it came."""
    return stamp_to_ns(message.header.stamp) or arrival_ns


def encoding_of(message: Any) -> str:
    """An `Image`'s encoding, or the one that a `CompressedImage` had."""
    return str(message.encoding if hasattr(message, "encoding") else message.format.split(";")[0])


def is_depth(message: Any) -> bool:
    """Whether an image says that it holds distances."""
    return encoding_of(message) in ("16UC1", "32FC1")


def colour_of(message: Any, converter: RgbConverter) -> Pixels:
    """`(H, W, 3)` RGB, or `RecordingError`."""
    if is_depth(message):
        raise RecordingError(f"{encoding_of(message)} is depth; name the colour pictures' topic")
    if not hasattr(message, "encoding"):
        image = _decompressed(message.data, message.format)
        if image.mode.startswith("I"):  # Pillow would clip 16 bits, and not scale them
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    name, pixel_bytes = _known(message, _COLOUR, "rgb8, bgr8, mono8, yuyv, uyvy, nv12 or Bayer")
    height = message.height + (message.height + 1) // 2 * name.startswith("nv")
    rows = _rows(message, height, pixel_bytes)
    if min(message.width, message.height) < 4 or (message.height % 2 and "bayer" in name):
        raise RecordingError(f"a picture cannot be {message.width}×{message.height}")
    order = "be" if message.is_bigendian else "le"
    frame = av.VideoFrame(message.width, message.height, name.format(order=order))
    for plane in frame.planes:
        target = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)
        target[:, : rows.shape[1]], rows = rows[: plane.height], rows[plane.height :]
    return converter.rgb(frame)


def depth_of(message: Any, rgb: Pixels) -> Floats:
    """Metres for each pixel of `rgb`, zero where unknown, or `RecordingError`."""
    if hasattr(message, "encoding"):
        kind, unit_m = _known(message, _DEPTH, "16UC1 or 32FC1 for depth")
        dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
        values = np.ascontiguousarray(_rows(message, message.height, dtype.itemsize)).view(dtype)
        depth_m = values * np.float32(unit_m)
    else:
        depth_m = _decompressed_depth(message)
    if depth_m.shape != rgb.shape[:2]:
        raise RecordingError(
            f"the depth picture is {depth_m.shape[1]}×{depth_m.shape[0]} and the colour picture "
            f"{rgb.shape[1]}×{rgb.shape[0]}; use depth that the driver aligns to colour"
        )
    depth_m[~((depth_m > 0) & (depth_m < np.inf))] = 0
    return depth_m


def lens_of(info: Any, rgb: Pixels) -> Lens | None:
    """The lens of a `CameraInfo`, for a picture that may be resized. None if uncalibrated."""
    fx, _, cx, _, fy, cy = map(float, (info.K if hasattr(info, "K") else info.k)[:6])
    height, width, _ = rgb.shape
    across, down = width / (info.width or width), height / (info.height or height)
    lens = Lens(fx * across, fy * down, cx * across, cy * down)
    # A calibration of another shape of picture is of another mode, or is a placeholder.
    fits = abs(across / down - 1) < 0.02 and 0 < lens.cx < width and 0 < lens.cy < height
    return lens if fits and all(width / 20 < f < width * 20 for f in (lens.fx, lens.fy)) else None


def _known(message: Any, table: dict[str, Any], usual: str) -> Any:
    if message.encoding not in table:
        raise RecordingError(f"the encoding {message.encoding[:40]!r} is not read; use {usual}")
    return table[message.encoding]


def _rows(message: Any, height: int, pixel_bytes: int) -> Pixels:
    """The bytes of each row, without its padding."""
    check_size(message.width, message.height)
    data, used = np.frombuffer(message.data, np.uint8), message.width * pixel_bytes
    step = message.step or used
    if not (0 < used <= step and 0 < height * step <= len(data)):
        raise RecordingError(
            f"{len(data)} bytes in rows of {step} do not make a {message.encoding} picture of "
            f"{message.width}×{message.height}"
        )
    return data[: height * step].reshape(height, step)[:, :used]


def _decompressed(data: Any, name: str) -> Image.Image:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image = Image.open(io.BytesIO(data), formats=("JPEG", "PNG"))
        check_size(*image.size)
        image.load()
    except Image.DecompressionBombError as error:
        raise RecordingError(f"a picture is over the limit of {MAX_SIDE} pixels a side") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise RecordingError(f"a picture in {name[:60]!r} is not a whole JPEG or PNG") from error
    return image


def _decompressed_depth(message: Any) -> Floats:
    data = bytes(message.data)
    start = _DEPTH_HEADER.size if "compressedDepth" in message.format else 0
    image = _decompressed(data[start:], message.format)
    if not image.mode.startswith("I"):
        raise RecordingError(f"{message.format[:60]!r} is not depth; use a PNG of 16 bits")
    values = np.asarray(image, np.float32)
    if not start or encoding_of(message) != "32FC1":
        return values / 1000
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(values > 0, scale / (values - offset), 0)
