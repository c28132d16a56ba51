"""The columns of the recording CSV, and which columns of another table stand for them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from har_ros.errors import RecordingError
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import METRES_PER_UNIT
from har_ros.recordings.tables.cells import column_key
from har_ros.recordings.tables.names import SPELLINGS, Name, parse_name
from har_ros.skeleton import CORE_COUNT, JOINT_NAMES

PERSON_COLUMNS = ("person", "subject", "label")
POSITION_COLUMNS = tuple(f"{joint}_{axis}" for joint in JOINT_NAMES for axis in "xyz")
ORIENTATION_COLUMNS = tuple(f"{joint}_q{axis}" for joint in JOINT_NAMES for axis in "xyzw")
CONFIDENCE_COLUMNS = tuple(f"{joint}_confidence" for joint in JOINT_NAMES)
FLOOR_COLUMNS = ("floor_a", "floor_b", "floor_c", "floor_d")
POSE_COLUMNS = tuple(f"sensor_{part}" for part in ("x", "y", "z", "qx", "qy", "qz", "qw"))
SCENE_COLUMNS = ("layout", "frame_id", "fixed_frame", "sensor_stale", *FLOOR_COLUMNS, *POSE_COLUMNS)
COLUMNS = (
    "time",
    *PERSON_COLUMNS,
    *POSITION_COLUMNS,
    *ORIENTATION_COLUMNS,
    *CONFIDENCE_COLUMNS,
    *SCENE_COLUMNS,
)
#: Joints that are derived if a table has no column for them.
DERIVED_JOINTS = ("head", "neck", "torso")
_LEG_JOINTS = ("left_knee", "right_knee", "left_ankle", "right_ankle")

_NUMBER = "(id|idx|index|no|nr|num|number)"
WHO = "(person|people|user|body|skel|skeleton|player|tracking|track|human|actor|target|object)"
# Patterns for a column's key, the likeliest first.
PERSON_KEYS = ("person", f".*{WHO}id", f".*{WHO}{_NUMBER}|{WHO}(name)?|id{WHO}", "[pu]?id")
FRAME_KEYS = (f"(n|num)?frames?({_NUMBER}|count|counter)?",)
TIME_KEYS = (
    "time",
    "timestamp|times|timems|stamp|t",
    ".*(time|stamp|elapsed|epoch|unix|ticks|clock|zeit|temps|tiempo).*|ts|utc|date",
    "(t|tv)?(m|u|n|milli|micro|nano)?(s|secs?|seconds?)|millis|minutes",
)
_SUBJECT_KEYS = ("subject", f"(subject|participant|patient)({_NUMBER}|name)?")
# Joints that only one tracker has, and that tracker's axes.
_TRACKER_AXES = {"spinemid": "kinect", "hipcenter": "kinect", "spinechest": "optical"}


@dataclass
class Columns:
    """Where a table keeps what. Its other columns are ignored.

    Attributes:
        index: The place of each of `COLUMNS` but `time`, and of ears, a nose and joints' states.
        units: The unit of length that the header names, if any.
        tracker_axes: The axes of the tracker whose names the joints have, if any.
        is_ours: True if the header has nothing but `COLUMNS`, as we write it.
    """

    header: list[str]
    index: dict[str, int] = field(default_factory=dict)
    units: str = ""
    tracker_axes: str = ""
    is_ours: bool = False


def matching(header: list[str], patterns: tuple[str, ...]) -> list[int]:
    """The columns whose keys match, in the order of the patterns."""
    keys = [column_key(name[:200]) for name in header]
    found = (i for pattern in patterns for i, key in enumerate(keys) if re.fullmatch(pattern, key))
    return list(dict.fromkeys(found))


def find_columns(file_name: str, header: list[str], sample: list[list[str]]) -> Columns:
    """Map a header to our columns. The first rows settle what a name such as `id` leaves open."""
    columns = Columns(header, is_ours=set(header) <= set(COLUMNS))
    _find_joints(file_name, columns)
    keys = [column_key(name) for name in header]
    for name in ("time", *PERSON_COLUMNS, *SCENE_COLUMNS):
        if keys.count(key := column_key(name)) > 1 and header.count(header[keys.index(key)]) > 1:
            raise RecordingError(f"{file_name} has two columns for {name}; remove one")
        if key in keys and name != "time":
            columns.index[name] = keys.index(key)
    for name, patterns in ("person", PERSON_KEYS), ("subject", _SUBJECT_KEYS):
        values = {index: {row[index] for row in sample} for index in matching(header, patterns)}
        # An `id` may as well number the rows or the frames.
        usable = [
            index
            for index, found in values.items()
            if keys[index] not in ("id", "pid", "uid") or len(found) <= max(len(sample) / 3, 1)
        ]
        if usable and name not in columns.index:
            columns.index[name] = next((i for i in usable if len(values[i]) > 1), usable[0])
    # Elsewhere, this name is for the number of a frame.
    index = columns.index.get("frame_id", -1)
    if not columns.is_ours and all(row[index].strip().isdecimal() for row in sample):
        del columns.index["frame_id"]
    return columns


def _find_joints(file_name: str, columns: Columns) -> None:
    names = [parse_name(name) for name in columns.header]
    places: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, name in enumerate(names):
        if name.joint and name.part:
            places[name.joint][name.part].append(index)
    axes = (axes for key, axes in _TRACKER_AXES.items() if key in places)
    columns.tracker_axes = next(axes, "")
    # Where bones are named, a shoulder is the collar bone, and the arm starts at our shoulder.
    names_bones = not any("elb" in key for key in places)
    for joint, spellings in SPELLINGS.items():
        if names_bones and joint.endswith("shoulder"):
            spellings = spellings[::-1]
        key = next((key for key in spellings if "x" in places.get(key, ())), "")
        for part, indices in places.pop(key, {}).items():
            best, *rest = sorted(indices, key=lambda index: _rank(names[index]))
            # `head_x.1` beside `head_x` is a second body.
            if rest and _rank(names[rest[0]]) == _rank(names[best]):
                raise RecordingError(
                    f"{file_name} has two columns for {joint}_{part}, {columns.header[best]!r} and "
                    f"{columns.header[rest[0]]!r}; keep one, and give each person their own row"
                )
            columns.index[f"{joint}_{part}"] = best

    has_legs = any(re.search("knee|ankle", name) for name in columns.index)
    optional = (*DERIVED_JOINTS, *(() if has_legs else _LEG_JOINTS))
    missing = [
        name
        for name in POSITION_COLUMNS[: 3 * CORE_COUNT]
        if name not in columns.index
        and (name[:-2] not in optional or f"{name[:-2]}_x" in columns.index)
    ]
    if missing:
        raise RecordingError(
            f"{file_name} lacks the column{'s' * (len(missing) > 1)} {', '.join(missing[:9])}"
            f"{', ...' * (len(missing) > 9)}; a recording needs x, y and z of the shoulders, "
            "elbows, wrists and hips, and of both knees and ankles or none"
        )
    if not has_legs:
        warn_once(f"{file_name} has no columns for knees and ankles: read as an upper body")
    positions = (names[columns.index[name]] for name in POSITION_COLUMNS if name in columns.index)
    units = sorted({name.unit for name in positions} & METRES_PER_UNIT.keys())
    if len(units) > 1:
        raise RecordingError(f"{file_name} has positions in {' and '.join(units)}; use one unit")
    columns.units = "".join(units)


def _rank(name: Name) -> tuple[bool, int]:
    """Of `head_x`, `head_world_x` and `head_color_x`, the second is taken, and then the first."""
    is_in_space = not {"world", "real", "camera"}.isdisjoint(name.others)
    return not is_in_space, sum(not word.isdecimal() for word in name.others)
