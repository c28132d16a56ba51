"""The `features` node: skeletons in; levelled joints, angles and spherical features out."""

import sys
from collections.abc import Sequence

from visualization_msgs.msg import MarkerArray

from har_ros.features import describe_frames
from har_ros.msg import FeatureFrame
from har_ros.nodes import parameters, process, qos
from har_ros.nodes.frame_publisher import FrameEnvelope, FramePublisher
from har_ros.nodes.markers import skeleton_markers
from har_ros.nodes.messages import from_feature_frame
from har_ros.nodes.skeleton_stage import SkeletonStage
from har_ros.skeleton import Step


class FeaturesNode(SkeletonStage):
    def __init__(self) -> None:
        super().__init__("features", parameters.FEATURES)

    def configure(self) -> None:
        super().configure()
        profile = qos.FRAMES_LOSSLESS if self.lossless else qos.FRAMES_OUT
        self._features = FramePublisher(self.output(FeatureFrame, "features", profile), _to_message)
        self._markers = self.output(MarkerArray, "markers", qos.REPORTS)

    def on_frame(self, envelope: FrameEnvelope) -> None:
        (described,) = describe_frames([envelope.frame])
        self._features.send(envelope._replace(frame=described))
        if self._markers.get_subscription_count() and envelope.frame.step is not Step.DROP:
            self._markers.publish(skeleton_markers(envelope.frame.raw))


def _to_message(envelope: FrameEnvelope) -> FeatureFrame:
    message = from_feature_frame(envelope.frame)
    message.sequence, message.end_of_stream = envelope.sequence, envelope.end_of_stream
    message.replayed = envelope.replayed
    return message


def main(argv: Sequence[str] | None = None) -> int:
    return process.run([FeaturesNode], argv)


if __name__ == "__main__":
    sys.exit(main())
