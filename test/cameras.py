"""A real RTSP server on loopback that plays a video, and can be stopped and started."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from trackers import free_port

PASSWORD = "s3cr@t"
_SERVER = ("/usr/bin/python3", "-I", str(Path(__file__).with_name("rtsp_server.py")))
_PACKAGES = "gir1.2-gst-rtsp-server-1.0 gstreamer1.0-plugins-good python3-gi"


class RtspCamera(ExitStack):
    """Down until `start`. Each client gets the video from its beginning."""

    def __init__(self, video):
        super().__init__()
        self._video, self._port = video, free_port()
        self.address = f"rtsp://ann:{PASSWORD}@127.0.0.1:{self._port}/hall"

    def start(self, password=PASSWORD):
        command = [*_SERVER, str(self._port), "ann", password, str(self._video)]
        # ROS's libraries are not for the system's Python.
        plain = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
        is_serving = False
        if Path(_SERVER[0]).exists():
            self.server = self.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, env=plain)
            )
            self.callback(self.server.kill)
            is_serving = bool(self.server.stdout.readline())
        if not is_serving:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                f"needs: apt install {_PACKAGES}"
            )
        return self

    def stop(self):
        self.close()
