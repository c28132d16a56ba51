"""Teaches a model in a process of its own, apart from the classifier's memory and interpreter lock.

The child reads a `TeachingJob` as JSON, and answers with the reason for a refusal, or with null.
"""

import json
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import NamedTuple

from har_ros.errors import HarError
from har_ros.models import load_model, save_model, teach
from har_ros.recordings import ReadOptions, open_recordings
from har_ros.recordings.examples import examples_of
from har_ros.tracking import LevellingSettings

STOPPED = "the classifier was stopped; nothing was taught"
_POLL_S = 0.1


class TeachingJob(NamedTuple):
    label: str
    files: list[str]
    model: str
    output: str
    sensor_height_m: float | None
    sensor_pitch_deg: float | None

    def run(self, stopping: threading.Event) -> None:
        """Return once `output` is written. Raises `HarError`."""
        command = [sys.executable, "-m", "har_ros.nodes.teaching_job"]
        request: bytes | None = json.dumps(self).encode()
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            while child.returncode is None:
                if stopping.is_set():
                    child.terminate()
                    raise HarError(STOPPED)
                with suppress(subprocess.TimeoutExpired):
                    answer, _ = child.communicate(request, _POLL_S)
                request = None
        if child.returncode:
            raise HarError(f"teaching ended with code {child.returncode}; see the node's log")
        if refusal := json.loads(answer):
            raise HarError(refusal)


def _work(job: TeachingJob) -> str | None:
    try:
        levelling = LevellingSettings(job.sensor_height_m, job.sensor_pitch_deg)
        recordings = open_recordings(job.files, ReadOptions(levelling=levelling))
        model = teach(load_model(job.model), job.label, examples_of(recordings, job.label))
        save_model(model, job.output)
    except (HarError, OSError) as error:
        return str(error)
    return None


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C reaches the node's children too
    json.dump(_work(TeachingJob(*json.load(sys.stdin))), sys.stdout)
