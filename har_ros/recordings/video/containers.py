"""Whether a file is a video, and whether all of it is there."""

import re
import struct
from typing import IO

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, open_bytes, size_of, suffix

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".mpg", ".mpeg"),
    *(".wmv", ".flv", ".ogv", ".h264", ".h265", ".hevc", ".mjpg", ".mjpeg"),
)
#: FFmpeg's names for the formats that give their pictures no times.
UNTIMED_FORMATS = ("h264", "hevc", "mjpeg", "jpeg_pipe")
#: No playlists, which would make FFmpeg open other files and addresses.
FORMATS = ("mov", "matroska", "avi", "mpegts", "mpeg", "asf", "flv", "ogg", *UNTIMED_FORMATS)

_MP4 = re.compile(rb"....(ftyp(?!hei|mif1|avif|M4A)|moov|mdat|wide)", re.DOTALL)
_AVI = re.compile(rb"RIFF(....)AVI ", re.DOTALL)
_MATROSKA = re.compile(rb"\x1a\x45\xdf\xa3.*?\x18\x53\x80\x67\x01(.{7})", re.DOTALL)
_MPEG_TS = re.compile(rb"(G.{187}){5}", re.DOTALL)
_START_BYTES = 1024


def is_video(file: File) -> bool:
    """Whether a file is named as a video, or starts like one."""
    if suffix(file) in VIDEO_SUFFIXES:
        return True
    with open_bytes(file) as raw:
        start = raw.read(_START_BYTES)
    return any(kind.match(start) for kind in (_MP4, _AVI, _MATROSKA, _MPEG_TS))


def refuse_camera(name: str) -> None:
    """Refuse a camera where a recording belongs, without repeating what may hold a password."""
    if re.match(r"(?i)(rtsps?|https?):/|/dev/(video|v4l/)", name):
        raise RecordingError(
            "a camera or a stream is no recording; use `har run camera:=...`, or name a file"
        )


def is_cut_short(file: File) -> bool:
    """Whether the file is smaller than it says. FFmpeg would stop early without a word."""
    with open_bytes(file) as raw:
        start, size = raw.read(_START_BYTES), size_of(file)
        if _MP4.match(start):
            return _last_box_is_cut(raw, size)
    # A writer that cannot seek leaves all bits of the length set.
    if (avi := _AVI.match(start)) and avi[1].strip(b"\xff"):
        return avi.end(1) + int.from_bytes(avi[1], "little") > size
    if (matroska := _MATROSKA.match(start)) and matroska[1].strip(b"\xff"):
        return matroska.end() + int.from_bytes(matroska[1], "big") > size
    return False


def _last_box_is_cut(raw: IO[bytes], size: int) -> bool:
    end, kind = 0, b""
    while end + 16 <= size:
        raw.seek(end)
        length, kind, long_length = struct.unpack(">I4sQ", raw.read(16))
        if (length := long_length if length == 1 else length) < 8:
            return False
        end += length
    # Some phones append data of their own, which is no box.
    return end > size and kind in (b"mdat", b"moov", b"moof")
