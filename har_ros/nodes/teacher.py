"""The classifier's `teach` service."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from har_ros.errors import HarError
from har_ros.models import load_model
from har_ros.msg import SkeletonFrame
from har_ros.nodes import qos
from har_ros.nodes.live_examples import LiveExamples
from har_ros.nodes.node import explain
from har_ros.nodes.parameters import levelling_settings
from har_ros.nodes.taught import Lesson, TaughtModels
from har_ros.recordings import write_recording
from har_ros.skeleton import Frame
from har_ros.srv import Teach

if TYPE_CHECKING:
    from har_ros.nodes.classifier import ClassifierNode

_POLL_S = 0.1
_STOPPED = "the classifier was stopped; nothing was taught"


class Teacher:
    """Serves one request at a time, on a node and a thread of its own.

    The learning itself is `har teach` in another process, which shares neither the classifier's
    interpreter lock nor its memory.
    """

    def __init__(self, classifier: "ClassifierNode", taught: TaughtModels) -> None:
        self._classifier, self._taught = classifier, taught
        self._closing = threading.Event()
        self._node = self._side_node("teacher")
        self._node.create_service(Teach, classifier.resolve_service_name("teach"), self._serve)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._thread = threading.Thread(target=self._spin, name="teacher")
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._executor.create_task(lambda: None)  # makes spin_once return
        self._thread.join()
        self._executor.shutdown()
        self._node.destroy_node()

    def _spin(self) -> None:
        while not self._closing.is_set():
            self._executor.spin_once()

    def _side_node(self, role: str) -> Node:
        return Node(
            f"_{self._classifier.get_name()}_{role}",
            namespace=self._classifier.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )

    def _serve(self, request: Teach.Request, response: Teach.Response) -> Teach.Response:
        try:
            response.model = self._teach(request)
        except Exception as error:  # the caller must get an answer
            response.message = explain(error)
            self._classifier.get_logger().warning(f"cannot teach: {response.message}")
        else:
            response.success, response.message = True, f"taught {request.label}"
            response.labels = list(self._classifier.model.labels)
        return response

    def _teach(self, request: Teach.Request) -> str:
        if not request.label.strip():
            raise HarError("give the activity a label")
        if not request.files and not request.live_examples:
            raise HarError("give examples: files, or a number of live_examples")
        base, earlier = self._classifier.model_name, self._classifier.lesson
        output = self._taught.new_path()
        with tempfile.TemporaryDirectory(prefix="har-examples-") as folder:
            files = [str(Path(name).expanduser()) for name in request.files]
            for number, frames in enumerate(self._capture(request), 1):
                files.append(str(Path(folder, f"live example {number}.csv")))
                write_recording(frames, files[-1])
            self._learn(request.label, files, base, output)
        labels = earlier.labels if earlier and earlier.model == base else ()
        self._adopt(base, Lesson(str(output), (*labels, request.label)))
        return str(output)

    def _capture(self, request: Teach.Request) -> list[list[Frame]]:
        if not request.live_examples:
            return []
        capture = LiveExamples(
            request.label, request.live_examples, request.countdown_s, request.example_s
        )
        ends_at = time.monotonic() + capture.duration_s
        node, executor = self._side_node("capture"), SingleThreadedExecutor()
        topic = self._classifier.resolve_topic_name("skeletons")
        node.create_subscription(SkeletonFrame, topic, capture.keep, qos.FRAMES_IN)
        executor.add_node(node)
        try:
            while time.monotonic() < ends_at:
                executor.spin_once(_POLL_S)
                if self._closing.is_set():
                    raise HarError(_STOPPED)
        finally:
            executor.shutdown()
            node.destroy_node()
        return capture.examples()

    def _learn(self, label: str, files: list[str], base: str, output: Path) -> None:
        mounting = levelling_settings(self._classifier)
        options = {
            "model": base,
            "output": output,
            "sensor-height": mounting.sensor_height_m,
            "sensor-pitch": mounting.sensor_pitch_deg,
        }
        command = [sys.executable, "-m", "har_ros", "teach"]
        command += [f"--{name}={value}" for name, value in options.items() if value is not None]
        with subprocess.Popen(
            [*command, "--", label, *files],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUTF8": "1"},
            encoding="utf-8",
            errors="replace",
        ) as job:
            while job.returncode is None:
                if self._closing.is_set():
                    job.terminate()
                    raise HarError(_STOPPED)
                with suppress(subprocess.TimeoutExpired):
                    _, errors = job.communicate(timeout=_POLL_S)
        if job.returncode:
            reason = errors.strip().rpartition("\n")[2].removeprefix("har: ")
            raise HarError(reason or f"teaching ended with code {job.returncode}")

    def _adopt(self, base: str, lesson: Lesson) -> None:
        """Have the classifier's own thread switch models, between two frames."""
        model = load_model(lesson.model)
        outcome: Future[None] = Future()

        def switch() -> None:
            try:
                if self._closing.is_set() or self._classifier.model_name != base:
                    raise HarError(f"the model changed meanwhile; the result is {lesson.model}")
                self._classifier.adopt(lesson, model)
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(error)

        self._classifier.soon(switch)
        while not outcome.done():
            if self._closing.wait(_POLL_S / 10):
                raise HarError(_STOPPED)
        outcome.result()
