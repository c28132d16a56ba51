"""The nodes on a recording; ends with it. Takes every argument of har.launch.py.

ros2 launch har_ros replay.launch.py recording:=kitchen.mcap model:=postures lossless:=true
"""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "source", default_value="recording", choices=["recording", "simulated"]
            ),
            DeclareLaunchArgument(
                "state_dir",
                default_value="",
                description="Empty, so that live teaching cannot change the result.",
            ),
            IncludeLaunchDescription(
                str(Path(__file__).with_name("har.launch.py")),
                launch_arguments={"store_alerts": "false"}.items(),
            ),
        ]
    )
