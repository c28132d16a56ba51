"""The `classifier` node: features in; activities and events out."""

import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from rclpy.parameter import Parameter
from visualization_msgs.msg import MarkerArray

from har_ros.errors import HarError, ModelError
from har_ros.models import Model, load_model
from har_ros.msg import ActivityEvent, ActivityList, FeatureFrame
from har_ros.nodes import messages, parameters, process, qos
from har_ros.nodes.frame_publisher import FrameEnvelope, FramePublisher, LabelledFrame
from har_ros.nodes.markers import label_markers
from har_ros.nodes.node import OK, WARN
from har_ros.nodes.stage import Stage
from har_ros.nodes.taught import TaughtModel, TaughtModelStore
from har_ros.nodes.teacher import Teacher
from har_ros.recognition import Event, Recognizer, RecognizerSettings

#: After the model has refused a source, labels are held back for longer than a decision takes.
_REFUSAL_S = 1.5


class ClassifierNode(Stage):
    def __init__(self) -> None:
        super().__init__("classifier", parameters.CLASSIFIER, FeatureFrame, "features")
        self._stamp_ns, self._frame_id, self._labels_shown = 0, "", 0
        self._refused_until, self._replayed = 0.0, False
        self._newest: TaughtModel | None = None
        #: What became of the teaching, if its base model has changed.
        self._notice = ""
        #: The model that the parameter is being set to, if it was loaded off this thread.
        self._loaded: Model | None = None

    def configure(self) -> None:
        super().configure()
        base = self.value("model")
        if self._newest and base == self._newest.model:  # teaching set the parameter, not the user
            base = self._taught.base
        self._taught: TaughtModelStore = TaughtModelStore(self.state_folder(), base)
        self._use(*self._recall())
        self._activities = self.output(
            ActivityList, "activities", qos.EVENTS if self.lossless else qos.FRAMES_OUT
        )
        self._labelled = FramePublisher(self._activities, messages.from_labelled_frame)
        self._events = self.output(ActivityEvent, "events", qos.EVENTS)
        self._markers = self.output(MarkerArray, "markers", qos.REPORTS)

    def activate(self) -> None:
        super().activate()
        teacher = Teacher(self, self._taught, lambda: self._model_name, self._adopt)
        self.until_deactivate.callback(teacher.close)

    def read(self, message: FeatureFrame | FrameEnvelope) -> FrameEnvelope:
        if isinstance(message, FrameEnvelope):
            return message
        frame = messages.to_feature_frame(message)
        return FrameEnvelope(frame, message.sequence, message.end_of_stream, message.replayed)

    def on_frame(self, envelope: FrameEnvelope) -> None:
        frame = envelope.frame
        if envelope.replayed != self._replayed:  # so that no activity is half live
            self._publish_events(self._recognizer.flush())
            self._replayed = envelope.replayed
        try:
            updates = self._recognizer.push([frame])
        except ModelError:
            self._refused_until = time.monotonic() + _REFUSAL_S
            raise
        for stamp_ns, activities, events in updates:
            self._stamp_ns, self._frame_id = stamp_ns, frame.frame_id
            self._publish_events(events)
            observing = time.monotonic() > self._refused_until and not frame.blind
            shown = activities if observing else []
            if self._activities.get_subscription_count():
                labelled = LabelledFrame(stamp_ns, frame.frame_id, observing, shown)
                self._labelled.send(envelope._replace(frame=labelled))
            if self._markers.get_subscription_count() and (shown or self._labels_shown):
                markers = label_markers(shown, stamp_ns, frame.frame_id, self._labels_shown)
                self._markers.publish(markers)
                self._labels_shown = len(shown)

    def flush(self) -> None:
        self._publish_events(self._recognizer.flush())
        self._publish_silence()

    def tick(self, whole_second: bool) -> None:
        super().tick(whole_second)
        if whole_second and not self.observing and not self.lossless:
            self._publish_silence()

    def change(self, values: dict[str, Any]) -> None:
        name = values.get("model", self._model_name)
        model = self._loaded or (load_model(name) if "model" in values else self._model)
        labels = tuple(filter(None, values.get("labels", self._labels)))
        previous = self._recognizer
        self._use(name, model, labels)
        self._publish_events(previous.flush())
        if "model" in values:
            self._notice = ""
            if name == self._taught.base:
                self._taught.forget()

    def _adopt(self, model: Model, file: str, label: str) -> None:
        """Switch to a model that has just been taught, and report its new label too."""
        earlier = self._newest
        if not earlier or earlier.model != self._model_name:
            earlier = TaughtModel("", (), self._taught.base_sha256)
        taught = earlier._replace(model=file, labels=(*earlier.labels, label))
        labels = [*self._labels, label] if self._labels else parameters.NO_NAMES
        changes: list[Parameter] = [
            Parameter("model", value=taught.model),
            Parameter("labels", value=labels),
        ]
        self._loaded = model
        result = self.set_parameters_atomically(changes)
        self._loaded = None
        if not result.successful:
            raise ModelError(result.reason)
        self._newest = taught
        self._taught.remember(taught)

    def health(self) -> tuple[bytes, str, dict[str, object]]:
        level, summary, values = super().health()
        if self._notice and level == OK:
            # If the taught model is still in use, nothing is amiss.
            level, summary = OK if self._newest else WARN, self._notice
        return level, summary, values | {"model": self._model_name, "method": self._model.method}

    def _recall(self) -> tuple[str, Model, tuple[str, ...]]:
        """The configured model and labels, with whatever was taught on top of them."""
        base, labels = self._taught.base, self.names("labels")
        try:
            taught = self._newest = self._taught.latest()
            self._notice = self._taught.notice()
            if self._notice:
                self.get_logger().warning(self._notice)
            if taught:
                if not taught.base_sha256:
                    with suppress(HarError, OSError):  # so that it goes by the base's contents
                        self._taught.remember(taught)
                return taught.model, load_model(taught.model), labels and labels + taught.labels
        except (HarError, OSError) as error:
            self.get_logger().error(f"going back to {base}, without what was taught: {error}")
        return base, load_model(base), labels

    def _use(self, name: str, model: Model, labels: tuple[str, ...]) -> None:
        settings = RecognizerSettings(self.value("decision_rate_hz"), labels)
        self._recognizer = Recognizer(model, settings)
        self._model_name, self._model, self._labels = name, model, labels
        self._refused_until = 0.0
        self.get_logger().info(f"model {name}: {model.method}, {len(model.labels)} labels")

    def _publish_events(self, events: Iterable[Event]) -> None:
        for event in events:
            out = messages.from_event(event, self._stamp_ns, self._frame_id)
            out.replayed = self._replayed
            self._events.publish(out)

    def _publish_silence(self) -> None:
        stamp_ns = self._stamp_ns if self.lossless else self.now_ns()
        self._activities.publish(messages.from_activities([], stamp_ns, self._frame_id))


def main(argv: Sequence[str] | None = None) -> int:
    return process.run([ClassifierNode], argv)


if __name__ == "__main__":
    sys.exit(main())
