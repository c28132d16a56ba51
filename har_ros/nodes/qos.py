"""The quality of service of each topic."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

#: How many frames a lossless replay may be ahead of its slowest stage.
LOSSLESS_WINDOW = 48

#: Skeletons, features and activities are offered reliably, which suits any subscriber.
FRAMES_OUT = QoSProfile(depth=30)
#: Best effort matches any publisher, and never waits for an old frame on a poor link.
FRAMES_IN = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
#: For a subscriber that works on each message as it comes, and must not fall behind.
NEWEST_IN = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
#: For pictures, where the publisher offers it: best effort loses one with any of its many packets.
PICTURES_IN = QoSProfile(depth=2)
#: Both ends of a lossless replay. The history covers frames sent before discovery has finished.
FRAMES_LOSSLESS = QoSProfile(depth=2 * LOSSLESS_WINDOW, durability=DurabilityPolicy.TRANSIENT_LOCAL)
#: Not kept for late subscribers: a robot that starts must not react to an old wave.
EVENTS = QoSProfile(depth=1000)
ALERTS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
#: For a subscriber that must see an alert that was open only for a moment.
EVERY_ALERT_LIST = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
ACKNOWLEDGEMENTS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
REPORTS = QoSProfile(depth=20)
