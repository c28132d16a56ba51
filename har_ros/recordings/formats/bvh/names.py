"""Finding our joints among a BVH file's nodes, which each program names in its own way."""

import re
from collections.abc import Sequence

from har_ros.recordings.formats.bvh.hierarchy import END_SITE, Node

# A node is named after its joint or after the bone that starts there. The first name that a file
# has is taken: beside `LeftArm`, `LeftShoulder` is the collar bone.
_LIMB_NAMES = {
    "shoulder": "upperarm uparm humerus shldr shldrbend arm shoulder",
    "elbow": "elbow forearm forearmbend lowerarm lowarm radius",
    "wrist": "wrist hand",
    "hip": "thigh thighbend upperleg upleg femur hip leg",
    "knee": "knee shin calf lowerleg lowleg tibia leg",
    "ankle": "ankle foot",
    "hand": "handmiddle1 middle1 middle01 mid1 hand",
    "foot": "toebase toe toes toe0 ball foot",
}
#: A joint without a node of its own is where the bone from this joint ends.
_ENDS = {"wrist": "elbow", "ankle": "knee", "hand": "wrist", "foot": "ankle"}
_HEAD_NAMES = ("head", "face", "skull")
_HEAD_TOP_NAMES = ("headtopend", "headtop", "headend", "headnub")


def find_joints(nodes: Sequence[Node]) -> dict[str, Node]:
    """The node of each limb joint, of `head` (its base) and of `head_top`, by our names."""
    named: dict[str, Node] = {}
    for node in nodes:
        words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", node.name)[-6:]
        # Whatever comes before the side and the part is a prefix, such as `mixamorig:`.
        for first in range(len(words)):
            named.setdefault("".join(words[first:]).lower(), node)
    ends = {node.parent: node for node in nodes if node.name == END_SITE}
    found: dict[str, Node] = {}

    def take(joint: str, keys: Sequence[str], start: str = "") -> None:
        options = [named.get(key) for key in keys] + [
            ends.get(found[start]) if start in found else None
        ]
        if node := next((node for node in options if node and node not in found.values()), None):
            found[joint] = node

    take("head", _HEAD_NAMES)
    take("head_top", _HEAD_TOP_NAMES, "head")
    for side in ("left", "right"):
        for part, names in _LIMB_NAMES.items():
            keys = [
                key
                for name in names.split()
                for key in (side + name, name + side, side[0] + name, name + side[0])
            ]
            take(f"{side}_{part}", keys, f"{side}_{_ENDS.get(part)}")
    needed = [f"{side}_{part}" for side in ("left", "right") for part in list(_LIMB_NAMES)[:6]]
    if missing := [joint for joint in ("head", *needed) if joint not in found]:
        raise ValueError(
            f"no joint is named like {', '.join(missing[:4])}; names such as Head, LeftArm, "
            "LeftForeArm, LeftHand, LeftUpLeg, LeftLeg and LeftFoot are understood"
        )
    return found
