"""The syntax of BVH: a tree of nodes, then a line of their channels for each frame."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TextIO

import numpy as np

from har_ros.skeleton import Floats
from har_ros.skeleton import quaternions as quat

MAX_NODES = 1000
MAX_FRAMES = 1_000_000
END_SITE = "End Site"

_MAX_HEADER_CHARACTERS = 2**20
_STATEMENT = re.compile(
    r"(?P<brace>[{}])|\bEnd\s+Site\b|\b(?:ROOT|JOINT)[ \t]+(?P<name>[^{\r\n]+)"
    r"|\bOFFSET(?P<offset>(?:\s+[^\s{}]+){3})"
    r"|\bCHANNELS\s+\d+(?P<channels>(?:\s+[XYZ](?:position|rotation|scale))*)",
    re.IGNORECASE,
)
_MOTION = re.compile(r"\bMOTION\s+Frames\s*:\s*(\d+)\s+Frame\s+Time\s*:\s*(\S+)", re.IGNORECASE)


@dataclass(eq=False)
class Node:
    """A joint or an end site. `channels` gives the column of each, such as `zrotation`."""

    name: str
    parent: "Node | None"
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    channels: dict[str, int] = field(default_factory=dict)


def parse(text: TextIO) -> tuple[list[Node], float, Floats]:
    """The nodes, parents first; the seconds between frames; and `(frames, channels)`."""
    start = text.read(_MAX_HEADER_CHARACTERS) + text.readline()
    motion = _MOTION.search(start, endpos=_MAX_HEADER_CHARACTERS)
    if motion is None:
        raise ValueError("it has no MOTION section with Frames and Frame Time")
    nodes = _nodes(start[: motion.start()])
    count, step_s = int(motion[1]), float(motion[2].replace(",", "."))
    if count > MAX_FRAMES:
        raise ValueError(f"it has {count} frames, and the limit is {MAX_FRAMES}")
    if not 1e-4 <= step_s <= 1:
        raise ValueError(f"its Frame Time, {motion[2]}, is not the seconds between two frames")
    width = sum(len(node.channels) for node in nodes)
    rows = list(_rows(start[motion.end() :].splitlines(), text, width, count))
    return nodes, step_s, np.reshape(rows, (len(rows), width))


def _nodes(header: str) -> list[Node]:
    nodes: list[Node] = []
    inside: list[Node] = []
    width = 0
    for statement in _STATEMENT.finditer(header):
        if statement.lastgroup in (None, "name"):
            if len(nodes) == MAX_NODES:
                raise ValueError(f"it has over {MAX_NODES} joints")
            name = (statement["name"] or END_SITE).strip()
            nodes.append(Node(name, inside[-1] if inside else None))
        elif statement["brace"] == "{" and nodes:
            inside.append(nodes[-1])
        elif not inside:
            raise ValueError("the braces of its HIERARCHY do not match")
        elif statement["brace"]:
            inside.pop()
        elif statement["offset"]:
            inside[-1].offset = np.array(statement["offset"].replace(",", ".").split(), float)
        else:
            for channel in statement["channels"].lower().split():
                inside[-1].channels[channel], width = width, width + 1
    if inside or not width or width != sum(len(node.channels) for node in nodes):
        raise ValueError("its HIERARCHY has an open brace, no channels or a channel twice")
    return nodes


def _rows(first_lines: list[str], text: TextIO, width: int, count: int) -> Iterator[Floats]:
    number = 0
    lines = (line for part in (first_lines, text) for line in part if line.strip())
    for number, line in enumerate(lines, 1):
        if number > MAX_FRAMES:
            raise ValueError(f"it has over {MAX_FRAMES} frames")
        if len(cells := line.replace(",", ".").split(None, width)) != width:
            raise ValueError(
                f"frame {number} does not have one number for each of {width} channels"
            )
        yield np.array(cells, float)
    # Some writers count one frame too many.
    if number < max(count - 1, 1):
        raise ValueError(f"it is cut short, with {number} of {count} frames")


def positions_of(wanted: Sequence[Node], nodes: Sequence[Node], values: Floats) -> Floats:
    """`(frames, wanted, 3)` in the file's axes and units."""
    needed: set[Node | None] = set(wanted)
    for node in reversed(nodes):
        if node in needed:
            needed.add(node.parent)
    unturned = np.tile([0.0, 0.0, 0.0, 1.0], (len(values), 1))
    poses: dict[Node | None, tuple[Floats, Floats]] = {None: (np.zeros(3), unturned)}
    for node in filter(needed.__contains__, nodes):
        origin, parent_turn = poses[node.parent]
        offset, turn = np.tile(node.offset, (len(values), 1)), parent_turn
        for channel, column in node.channels.items():
            axis = "xyz".index(channel[0])
            if channel.endswith("position"):
                offset[:, axis] = values[:, column]  # in place of the offset, as Blender has it
            elif channel.endswith("rotation"):
                step = quat.about(np.eye(3)[axis], np.radians(values[:, column]))
                turn = quat.multiply(turn, step)
        poses[node] = origin + quat.rotate(parent_turn, offset), turn
    return np.stack([poses[node][0] for node in wanted], axis=1)
