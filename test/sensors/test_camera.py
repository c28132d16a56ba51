"""Streams from real servers on loopback, and the pairing of a ROS driver's messages."""

import io
import os
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue

import numpy as np
import pytest
from cameras import PASSWORD, RtspCamera
from PIL import Image
from videos import NotingFinder, camera_info, greys, image, number_of, quarters, write_video
from waiting import wait_until

from har_ros.errors import SensorError
from har_ros.sensors import State
from har_ros.sensors.camera import images
from har_ros.sensors.camera.address import camera_address, without_secrets
from har_ros.sensors.camera.stream import CameraSource
from har_ros.skeleton import to_ns

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://ann:s3cret@hall/main",
        "rtsp://ann:s3@cret@hall:554",
        "rtsp://ann:s3/cret@hall/main",
        "rtsp://ann:12/s3cret@hall/main",
        "rtsp://ann:s3#cret@hall/main",
        "rtsp://ann:s3cret/main",
        "rtsp:/ann:s3cret@hall",
        "ann:s3cret@hall",
        "http://hall/video.cgi?user=ann&pwd=s3@cret",
        "rtsp://[::1]:554/user=ann_password=s3cret_channel=1",
    ],
)
def test_no_part_of_a_password_is_shown_wherever_it_stands(address):
    shown = without_secrets(address)
    assert "s3" not in shown and "cret" not in shown


def test_what_names_a_camera(tmp_path, monkeypatch):
    for plain in ("/dev/v4l/by-id/usb-046d:0825", "rtsp://hall:554/main", "http://[::1]:81/a.mjpg"):
        assert without_secrets(plain) == camera_address(plain) == plain
    monkeypatch.delenv("HAR_CAMERA", raising=False)
    assert (camera_address(""), camera_address("2")) == ("/dev/video0", "/dev/video2")
    monkeypatch.setenv("HAR_CAMERA", "RTSP://hall")
    assert camera_address("") == "rtsp://hall"
    (tmp_path / "a.mp4").touch()
    with pytest.raises(SensorError, match="recording:="):
        camera_address(str(tmp_path / "a.mp4"))
    with pytest.raises(SensorError, match=r"'\*\*\*'; give a device"):
        camera_address("ann:s3cret@hall")


def test_a_missing_device_is_named(tmp_path):
    with closing(CameraSource(str(tmp_path / "video9"), NotingFinder())) as source:
        wait_until(lambda: source.status.state is State.NO_SENSOR)
        assert f"{tmp_path}/video9 does not exist" in source.status.detail
        assert source.read(0) is None


_READ_AFTER_UNPLUGGING = """
from videos import NotingFinder
from waiting import wait_until
from har_ros.sensors.camera.stream import CameraSource

source = CameraSource("/dev/zero", finder := NotingFinder())
for connections in (1, 2):
    wait_until(lambda: source.status.counters["connections"] >= connections)
    wait_until(lambda: source.status.state.value == "unplugged")
    wait_until(lambda: source.read(0))
source.close()
print([(picture.rgb.shape, round(picture.rgb.mean(), -1).item()) for picture in finder.pictures])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="V4L2 is Linux's")
def test_a_webcam_that_is_unplugged_leaves_its_last_picture_readable_and_comes_back(tmp_path):
    here, library = Path(__file__).parent, tmp_path / "webcam.so"
    subprocess.check_call(["cc", "-shared", "-fPIC", "-o", library, here / "webcam.c", "-ldl"])
    paths = os.pathsep.join(map(str, here.parents[:2]))
    environment = os.environ | {"LD_PRELOAD": str(library), "PYTHONPATH": paths}
    output = subprocess.check_output(
        [sys.executable, "-c", _READ_AFTER_UNPLUGGING], env=environment
    )
    assert output.decode().strip() == str([((48, 64, 3), 130.0)] * 2)


def test_an_rtsp_camera_is_read_again_after_it_was_gone_or_refused_the_password(tmp_path):
    finder = NotingFinder()
    with (
        RtspCamera(write_video(tmp_path / "a.mp4", greys(40) * 10)) as camera,
        closing(CameraSource(camera.address, finder)) as source,
    ):

        def fault(words):
            status = wait_until(lambda: words in (status := source.status).detail and status)
            assert PASSWORD not in status.detail and "127.0.0.1" in status.detail
            return status.state

        assert fault("Connection refused") is State.NO_SENSOR
        camera.start()
        first = wait_until(lambda: source.read(0.1))
        camera.stop()
        camera.start("another")
        assert fault("refuses the user or the password") is State.UNPLUGGED
        while source.read(0):
            pass
        camera.stop()
        camera.start()
        assert wait_until(lambda: source.read(0.1)).stamp_ns > first.stamp_ns
    assert {picture.rgb.shape for picture in finder.pictures} == {(48, 64, 3)}


@pytest.fixture
def mjpeg_camera():
    """Its address, and a queue of the pictures that it is to send."""
    pictures = Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next")
            self.end_headers()
            while (rgb := pictures.get()) is not None:
                Image.fromarray(rgb).save(jpeg := io.BytesIO(), "JPEG")
                head = (
                    f"--next\r\nContent-Type: image/jpeg\r\nContent-Length: {jpeg.tell()}\r\n\r\n"
                )
                self.wfile.write(head.encode() + jpeg.getvalue() + b"\r\n")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/video", pictures
        pictures.put(None)


def test_a_slow_reader_gets_the_newest_picture_of_an_http_camera(mjpeg_camera):
    (address, pictures), finder = mjpeg_camera, NotingFinder()
    for picture in [*greys(40), None]:
        pictures.put(picture)
    with closing(CameraSource(address, finder)) as source:
        wait_until(lambda: source.status.counters["skipped_pictures"] == 39)
        assert source.read(0) and not source.read(0)
    assert [number_of(picture.rgb) for picture in finder.pictures] == [39]


def test_a_stream_of_pictures_past_the_limit_is_refused(mjpeg_camera):
    address, pictures = mjpeg_camera
    for picture in [*[quarters(4100, 8)] * 3, None]:
        pictures.put(picture)
    with closing(CameraSource(address, NotingFinder())) as source:
        wait_until(lambda: source.status.state is State.READ_ERROR)
        assert "4100×8 are over the limit" in source.status.detail


def depth(metres, stamp_s, shape=(48, 64)):
    return image(np.full(shape, metres, "<f4"), "32FC1", stamp_ns=to_ns(stamp_s))


def test_the_newest_image_goes_with_the_depth_of_its_moment_and_the_lens():
    source = images.ImageSource(finder := NotingFinder(), "/rgb", "/depth")
    source.add_info(camera_info(50), 0)
    for number, rgb in enumerate(greys(3)):
        source.add_colour(image(rgb, stamp_ns=to_ns(1 + number / 30)), 0)
    for number in range(4):
        source.add_depth(depth(number, 1 + number / 30), 0)
    assert source.read(0).frame_id == "eye_frame" and not source.read(0)
    (picture,) = finder.pictures
    assert (number_of(picture.rgb), picture.depth_m[0, 0], picture.lens.fx) == (2, 2, 50)


def test_people_are_still_looked_for_when_depth_fails_and_the_status_says_why(monkeypatch):
    monkeypatch.setattr(images, "_NO_DEPTH_S", -1)
    source = images.ImageSource(finder := NotingFinder(), "/rgb", "/depth")
    for stamp_s, sent, detail in [
        (1, depth(2, 1, (24, 32)), "/depth: the depth picture is 32×24 and the colour picture 64"),
        (2, depth(2, 1.5), "none arrives on /depth"),
        (3, depth(2, 3), ""),
    ]:
        source.add_depth(sent, 0)
        source.add_colour(image(quarters(), stamp_ns=to_ns(stamp_s)), 0)
        assert source.read(0) and source.status.state is State.EMPTY_ROOM
        assert detail in source.status.detail
        assert bool(source.status.detail) == bool(detail) == (finder.pictures[-1].depth_m is None)
