"""So many ROS participants, as the other programs of a busy robot. The last one prints alerts."""

import signal
import sys
from contextlib import suppress

import rclpy
from har_ros.msg import AlertList
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions


def show(message):
    for alert in message.alerts:
        print("alert", alert.kind, flush=True)


signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
nodes = []
for number in range(int(sys.argv[1])):
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    nodes.append(
        rclpy.create_node(
            f"other_{number}", context=context, enable_rosout=False, start_parameter_services=False
        )
    )
nodes[-1].create_subscription(AlertList, "/har/alerts", show, 10)
executor = SingleThreadedExecutor(context=nodes[-1].context)
executor.add_node(nodes[-1])
print("listening", flush=True)
with suppress(KeyboardInterrupt):
    while True:
        executor.spin_once(0.1)
for node in nodes:
    node.destroy_node()
