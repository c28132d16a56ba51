"""What the name of a column means, however it is spelled."""

import re
from functools import lru_cache
from typing import NamedTuple

from har_ros.skeleton import JOINT_NAMES

_TRUNK = {
    "head": ("head",),
    # Kinect v2's own Neck lies above our neck.
    "neck": ("spineshoulder", "neck", "shouldercenter"),
    "torso": ("torso", "spinemid", "spinechest", "spine", "chest"),
    "pelvis": ("pelvis", "spinebase", "hipcenter", "midhip", "waist"),
    "nose": ("nose",),
}
# OpenNI has no wrists or ankles but its hands and feet. Rigs name the bone that starts at a joint.
_LIMBS = {
    "shoulder": ("shoulder", "sho", "upperarm", "uarm", "arm"),
    "elbow": ("elbow", "elb", "forearm", "lowerarm", "farm"),
    "wrist": ("wrist", "wri", "hand"),
    "hip": ("hip", "upperleg", "upleg", "thigh"),
    "knee": ("knee", "kne", "lowerleg", "shin", "calf", "leg"),
    "ankle": ("ankle", "ank", "foot"),
    "foot": ("foot", "footindex"),
}


def _spellings(joint: str) -> tuple[str, ...]:
    side, _, limb = joint.partition("_")
    if not limb:
        return _TRUNK[joint]
    return tuple(key for name in _LIMBS.get(limb, (limb,)) for key in (side + name, name + side))


#: The names of each joint, of which the first that a table has is taken. Ears or a nose can stand
#: for a head.
SPELLINGS = {joint: _spellings(joint) for joint in (*JOINT_NAMES, "left_ear", "right_ear", "nose")}
_KEYS = sorted({key for keys in SPELLINGS.values() for key in keys}, key=len, reverse=True)
_JOINT = re.compile("|".join(" ?".join(key) for key in _KEYS))
_LIMB = "|".join(" ?".join(name) for names in (*_LIMBS.values(), ["ear"]) for name in names)
_SIDE = re.compile(rf"\b([lr])(?=\b|{_LIMB})")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_]+")
_AXIS = re.compile(r"(?:pos|position|coord|loc)?(q[xyzw]|[xyz])(?:pos|position|coord)?")
#: A position, a translation or a place in the world, unless the name has a plainer axis.
_SHORT_AXIS = re.compile("[ptw][xyz]")

#: What trackers write for how well they see a joint, on Kinect's scale from 0 to 2.
STATES = (
    dict.fromkeys(("nottracked", "not_tracked", "not tracked", "none", "false"), 0.0)
    | dict.fromkeys(("inferred", "low"), 1.0)
    | dict.fromkeys(("tracked", "medium", "high", "true"), 2.0)
)

_PARTS = dict.fromkeys(
    ("confidence", "conf", "c", "visibility", "vis", "v", "score", "likelihood"), "confidence"
) | dict.fromkeys(("state", "trackingstate", "status", "tracked"), "state")
_TURNS = {"orientation", "orient", "ori", "rotation", "rot", "quaternion", "quat", "angle", "euler"}
_FILLERS = {"joint", "joints", "type", "pos", "position", "landmark", "tracking", "level"}
_UNITS = {
    word: unit
    for unit, words in {
        "m": "m meter meters metre metres",
        "cm": "cm centimeters centimetres",
        "mm": "mm millimeters millimetres",
        "s": "s sec secs second seconds",
        "ms": "ms msec msecs milli millis millisec millisecond milliseconds timems timestampms",
        "us": "us μs usec usecs micros microsec microsecond microseconds",
        "ticks": "ticks",
        "ns": "ns nsec nsecs nanos nanosec nanosecond nanoseconds",
        "min": "min mins minute minutes",
    }.items()
    for word in words.split()
}


class Name(NamedTuple):
    """A column's name, taken apart. What it does not say is empty.

    Attributes:
        joint: One of the `SPELLINGS`.
        part: `x`, `y`, `z`, `qx` to `qw`, `confidence` or `state`.
        others: The words that are left, but for those that add nothing, such as `joint`.
    """

    joint: str
    part: str
    unit: str
    others: tuple[str, ...]

    @property
    def is_coordinate(self) -> bool:
        return self.part in ("x", "y", "z")

    @property
    def number(self) -> int | None:
        """The number that stands for a joint, as in `x12`."""
        numbers = [word for word in self.others if word.isdecimal() and len(word) < 4]
        return int(numbers[-1]) if numbers and self.part and not self.joint else None


@lru_cache(maxsize=4096)
def parse_name(text: str) -> Name:
    """Take the name of a column apart.

    >>> parse_name("body1.ShoulderLeft.Position.X (mm)")
    Name(joint='shoulderleft', part='x', unit='mm', others=('body', '1'))
    """
    spaced = " ".join(_WORD.findall(text[:200])).casefold().replace("centre", "center")
    spaced = re.sub(r"\b(μ|milli|micro|nano) (?=s)", r"\1", spaced).replace("100 ns", "ticks")
    spaced = _SIDE.sub(lambda side: "left" if side[1] == "l" else "right", spaced)
    unit = next((_UNITS[word] for word in reversed(spaced.split()) if word in _UNITS), "")
    spaced = " ".join(word for word in spaced.split() if word not in _UNITS)
    joint = part = ""
    if match := _JOINT.search(spaced):
        joint = match[0].replace(" ", "")
        spaced = f"{spaced[: match.start()]} {spaced[match.end() :]}"
    words = re.sub(r"\bq (?=[xyzw]\b)", "q", spaced).split()
    others = []
    for word in words:
        if not part and (axis := _AXIS.fullmatch(word)):
            part = axis[1]
        elif word not in _FILLERS:
            others.append(word)
    if not part and (word := next(filter(_SHORT_AXIS.fullmatch, others), "")):
        part = word[1]
    if not part and (word := next((word for word in others if word in _PARTS), "")):
        part = _PARTS[word]
        others.remove(word)
    if not _TURNS.isdisjoint(words) and not part.startswith("q"):
        part = ""
    return Name(joint, part, unit, tuple(others))
