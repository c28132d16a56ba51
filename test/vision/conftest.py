import io
import zipfile
from functools import cache

import numpy as np
import pytest
from PIL import Image

from har_ros.recordings import ReadOptions
from har_ros.recordings.video import find_frame
from har_ros.skeleton import NS_PER_S
from har_ros.vision import Picture, SkeletonFinder


@pytest.fixture(scope="session")
def clip(data, weights):
    """The pictures of a real clip, at `rate_hz` or as near above it as its own rate allows."""
    from har_ros.recordings.video.decoding import open_video

    def read(name, rate_hz=15, until_s=60):
        path, pictures, due_ns = zipfile.Path(data / "video.zip", f"video/{name}.mp4"), [], 0
        with open_video(path, ReadOptions()) as video:
            for picture in video.pictures():
                if picture.stamp_ns > until_s * NS_PER_S:
                    break
                if picture.stamp_ns >= due_ns:
                    pictures.append(picture.rgb)
                    due_ns = picture.stamp_ns + 0.9 * NS_PER_S / rate_hz
        return pictures

    return read


@pytest.fixture(scope="session")
def photograph(data):
    @cache
    def read(name):
        file = zipfile.Path(data / "video.zip", f"video/{name}")
        return np.asarray(Image.open(io.BytesIO(file.read_bytes())))

    return read


@pytest.fixture
def find(weights):
    """The frames that a new finder gives for RGB arrays."""

    def frames(pictures, rate_hz=15, **more):
        finder = SkeletonFinder(weights)
        return [
            find_frame(finder, Picture(rgb, round(index * NS_PER_S / rate_hz), **more))
            for index, rgb in enumerate(pictures)
        ]

    return frames
