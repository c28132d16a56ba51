"""The nodes on a live source. Every node parameter is an argument: see --show-args.

ros2 launch har_ros har.launch.py source:=azure model:=postures namespace:=har
"""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown, TimerAction
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from har_ros.errors import HarError
from har_ros.nodes.clients.arguments import (
    SETTINGS,
    is_replay,
    parameter_arguments,
    parse_parameter,
)
from har_ros.nodes.parameters import NODES
from har_ros.nodes.process import DISCOVERY
from har_ros.sensors.camera.address import CAMERA_VARIABLE
from launch import Action, LaunchContext, LaunchDescription

UNSET = "unset"
#: A node that refused to start would refuse again at once, so it is not restarted in a tight loop.
RETRY_S = 5.0


def start_nodes(context: LaunchContext) -> list[Action]:
    given = {name: text for name, text in context.launch_configurations.items() if text != UNSET}
    parameters = {name: parse_parameter(name, given[name]) for name in SETTINGS if name in given}
    file = Path(given["params_file"]) if "params_file" in given else None
    # launch prints the command line of a node that dies, and the address may hold a password.
    camera = {CAMERA_VARIABLE: parameters["camera"]} if parameters.get("camera") else {}
    parameters |= {"camera": ""} if camera else {}
    ros_arguments = parameter_arguments(parameters, file)
    replay = is_replay(parameters)
    respawn = given["respawn"] == "true" and not parameters.get("lossless")

    def start(name: str) -> Node:
        def on_exit(event: ProcessExited, context: LaunchContext) -> Action | None:
            code = event.returncode
            if context.is_shutdown:
                return None
            if replay and name == "driver" and code == 0:
                return Shutdown(reason="the replay has ended")
            if replay and (code > 0 or not respawn):
                raise HarError(f"the {name} node ended with code {code}, so the replay failed")
            if not respawn:
                return None
            return start(name) if code <= 0 else TimerAction(period=RETRY_S, actions=[start(name)])

        return Node(
            package="har_ros",
            executable=name,
            namespace=namespace,
            arguments=["--discovery", given["discovery"]],
            ros_arguments=ros_arguments,
            additional_env=camera if name == "driver" else {},
            output="screen",
            on_exit=on_exit,
        )

    # Resolved now: a restart comes after an including file's PushRosNamespace has ended.
    namespace = str(Path("/", given.get("ros_namespace", ""), given["namespace"]))
    return [start(name) for name in NODES]


def generate_launch_description() -> LaunchDescription:
    own = [
        DeclareLaunchArgument("namespace", default_value="har", description="Of nodes and topics."),
        DeclareLaunchArgument(
            "discovery",
            default_value="localhost",
            choices=list(DISCOVERY),
            description="`subnet` lets other machines read skeletons and alerts.",
        ),
        DeclareLaunchArgument(
            "respawn",
            default_value="true",
            choices=["true", "false"],
            description="Restart a node that ends.",
        ),
        DeclareLaunchArgument(
            "params_file", default_value=UNSET, description="A copy of config/har.yaml, edited."
        ),
    ]
    parameters = [
        DeclareLaunchArgument(name, default_value=UNSET, description=setting.description)
        for name, setting in SETTINGS.items()
    ]
    return LaunchDescription([*own, *parameters, OpaqueFunction(function=start_nodes)])
