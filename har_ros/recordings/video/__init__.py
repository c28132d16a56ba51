"""Video files, and the skeletons in any pictures. PyAV and the pose network load on first use."""

from har_ros.recordings.video.containers import VIDEO_SUFFIXES, is_video, refuse_camera
from har_ros.recordings.video.finding import PictureFrames, find_frame, find_frames, open_finder
from har_ros.recordings.video.reader import VIDEO, picture_at, read_video

__all__ = [
    "VIDEO",
    "VIDEO_SUFFIXES",
    "PictureFrames",
    "find_frame",
    "find_frames",
    "is_video",
    "open_finder",
    "picture_at",
    "read_video",
    "refuse_camera",
]
