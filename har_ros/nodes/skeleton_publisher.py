"""The driver's output: numbers each frame, adds the sensor's pose and publishes it."""

from dataclasses import replace

from rosgraph_msgs.msg import Clock

from har_ros.errors import SensorError
from har_ros.msg import SkeletonFrame
from har_ros.nodes import qos
from har_ros.nodes.frame_publisher import FrameEnvelope, FramePublisher
from har_ros.nodes.node import HarNode
from har_ros.nodes.pose import UNKNOWN_POSE, open_poses
from har_ros.skeleton import Frame
from har_ros.skeleton.messages import fill_message, set_stamp


class SkeletonPublisher:
    """Lasts while the driver is active. One thread sends."""

    def __init__(self, node: HarNode) -> None:
        self._node, self._frame_id = node, node.value("frame_id")
        self._poses = open_poses(node)
        self.sequence = 0
        profile = qos.FRAMES_LOSSLESS if node.value("lossless") else qos.FRAMES_OUT
        self.skeletons = node.advertise(SkeletonFrame, "skeletons", profile, node.until_deactivate)
        self._frames = FramePublisher(self.skeletons, _to_message)
        self._clock = None
        if node.value("publish_clock"):
            self._clock = node.advertise(Clock, "/clock", qos.REPORTS, node.until_deactivate)

    def send(self, frame: Frame, *, replayed: bool, last: bool = False) -> None:
        if self._frame_id:
            frame = replace(frame, frame_id=self._frame_id)
        if self._poses:
            try:
                pose = self._poses.lookup(frame.stamp_ns, frame.frame_id)
                frame = replace(frame, sensor_pose=pose)
                if pose.stale:
                    self._node.fault("stale_poses", f"the pose in {pose.fixed_frame} is stale")
            except SensorError as error:
                self._node.fault("missing_poses", str(error))
                frame = replace(frame, sensor_pose=frame.sensor_pose or UNKNOWN_POSE)
        if self._clock:
            set_stamp((clock := Clock()).clock, frame.stamp_ns)
            self._clock.publish(clock)
        self.sequence += 1
        self._frames.send(FrameEnvelope(frame, self.sequence, last, replayed))
        self._node.counts["frames"] += 1
        self._node.people = len(frame.ids)


def _to_message(envelope: FrameEnvelope) -> SkeletonFrame:
    frame, sequence, last, replayed = envelope
    origin = SkeletonFrame.ORIGIN_REPLAY if replayed else SkeletonFrame.ORIGIN_LIVE
    return fill_message(SkeletonFrame(sequence=sequence, end_of_stream=last, origin=origin), frame)
