"""From what users type to the nodes' command lines, for the commands and the launch files."""

import difflib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from rclpy.exceptions import InvalidNamespaceException
from rclpy.validate_namespace import validate_namespace

from har_ros.errors import HarError
from har_ros.nodes.parameters import CARE, CLASSIFIER, DRIVER, SAFETY, Setting
from har_ros.sensors.sources import SOURCES, ReplayedSource

_SIM_TIME = Setting("use_sim_time", False, "Take the time from /clock.")
SETTINGS = {setting.name: setting for setting in (*DRIVER, *CLASSIFIER, *SAFETY, *CARE, _SIM_TIME)}
_SOURCE_OF = {"camera": "camera", "image_topic": "image"}


def parse_parameter(name: str, text: str) -> Any:
    """A parameter's value. Text stays as it is; numbers, flags and lists are read as YAML."""
    if name not in SETTINGS:
        hint = "".join(f" ({m}?)" for m in difflib.get_close_matches(name, SETTINGS, 1))
        raise HarError(f"there is no parameter {name}{hint}; docs/topics.md lists them")
    setting = SETTINGS[name]
    try:
        return setting.checked(text if isinstance(setting.default, str) else yaml.safe_load(text))
    except yaml.YAMLError as error:
        raise HarError(f"{name} is {text!r}; write a list as [a, b]") from error


def absolute_namespace(namespace: str) -> str:
    """`/har` for `har`. Raises `HarError` for a name that ROS does not take."""
    absolute = "/" + namespace.strip("/")
    try:
        validate_namespace(absolute)
    except InvalidNamespaceException as error:
        raise HarError(
            f"{namespace!r} is no ROS namespace; use letters, digits, _ and /"
        ) from error
    return absolute


def is_replay(parameters: Mapping[str, Any]) -> bool:
    """Whether these parameters name a recording or the simulated person as the source."""
    source = parameters.get("source", "recording" if "recording" in parameters else "")
    return isinstance(SOURCES.get(source), ReplayedSource)


def parameter_arguments(parameters: Mapping[str, Any], file: Path | None = None) -> list[str]:
    """What follows `--ros-args`. With no source named anywhere, the nodes wait for a tracker."""
    if not parameters.keys() & {"source", "recording"}:
        implied = [source for name, source in _SOURCE_OF.items() if name in parameters]
        if implied or file is None:
            parameters = {"source": [*implied, "topic"][0], **parameters}
    if is_replay(parameters):
        parameters = {"expect_sensor": False, **parameters, "notify": "", "escalate": ""}
        parameters["journal_days"] = 0
    if file is not None and not file.is_file():
        raise HarError(f"{file}: no such file of parameters")
    arguments = [] if file is None else ["--params-file", str(file)]
    for name, value in parameters.items():
        arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return arguments


def node_arguments(
    namespace: str, discovery: str, parameters: Mapping[str, Any], file: Path | None = None
) -> list[str]:
    """The arguments of a node's `main`."""
    remap = ["-r", f"__ns:={absolute_namespace(namespace)}"]
    return ["--discovery", discovery, "--ros-args", *remap, *parameter_arguments(parameters, file)]
