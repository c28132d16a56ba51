"""The classifier's `teach` service."""

import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from har_ros.errors import HarError
from har_ros.models import Model, load_model
from har_ros.msg import SkeletonFrame
from har_ros.nodes import qos
from har_ros.nodes.live_examples import LiveExamples
from har_ros.nodes.node import HarNode, explain
from har_ros.nodes.parameters import levelling_settings
from har_ros.nodes.taught import TaughtModelStore
from har_ros.nodes.teaching_job import STOPPED, TeachingJob
from har_ros.recordings import write_recording
from har_ros.recordings.labels import one_spelling
from har_ros.skeleton import Frame
from har_ros.srv import Teach

_POLL_S = 0.1


class Teacher:
    """Serves one request at a time, on a node and a thread of its own.

    Args:
        model_name: Gives the name of the model in use.
        adopt: Switches to a taught model, given its file and the new label. It is called on the
            classifier's own thread.
    """

    def __init__(
        self,
        classifier: HarNode,
        taught: TaughtModelStore,
        model_name: Callable[[], str],
        adopt: Callable[[Model, str, str], None],
    ) -> None:
        self._model_name, self._adopt = model_name, adopt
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
            response.model, model = self._teach(request)
        except Exception as error:  # the caller must get an answer
            response.message = explain(error)
            self._classifier.get_logger().warning(f"cannot teach: {response.message}")
        else:
            response.success, response.message = True, f"taught {request.label}"
            response.labels = list(model.labels)
        return response

    def _teach(self, request: Teach.Request) -> tuple[str, Model]:
        if not request.label.strip():
            raise HarError("give the activity a label")
        if not request.files and not request.live_examples:
            raise HarError("give examples: files, or a number of live_examples")
        base, output = self._model_name(), str(self._taught.new_path())
        request.label = one_spelling([request.label], load_model(base).live_labels)[request.label]
        with tempfile.TemporaryDirectory(prefix="har-examples-") as folder:
            files = [str(Path(name).expanduser()) for name in request.files]
            for number, frames in enumerate(self._capture(request), 1):
                files.append(str(Path(folder, f"live example {number}.csv")))
                write_recording(frames, files[-1])
            mounting = levelling_settings(self._classifier)
            TeachingJob(
                request.label,
                files,
                base,
                output,
                mounting.sensor_height_m,
                mounting.sensor_pitch_deg,
            ).run(self._closing)
        return output, self._switch(base, output, request.label)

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
                    raise HarError(STOPPED)
        finally:
            executor.shutdown()
            node.destroy_node()
        return capture.examples()

    def _switch(self, base: str, file: str, label: str) -> Model:
        """Have the classifier's own thread switch models, between two frames."""
        model = load_model(file)
        outcome: Future[None] = Future()

        def switch() -> None:
            try:
                if self._closing.is_set() or self._model_name() != base:
                    raise HarError(f"the model changed meanwhile; the result is {file}")
                self._adopt(model, file, label)
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(error)

        self._classifier.soon(switch)
        while not outcome.done():
            if self._closing.wait(_POLL_S / 10):
                raise HarError(STOPPED)
        outcome.result()
        return model
