"""The columns of the recording CSV, and the other names that they go by."""

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File
from har_ros.recordings.tables.cells import CsvFile, column_key
from har_ros.skeleton import CORE_JOINT_NAMES, JOINT_NAMES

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

_TIME_KEYS = ("time", "timestamp", "times", "timems", "stamp", "t")
_OTHER_KEYS = {"time": _TIME_KEYS, "person": ("person", "personid", "trackingid", "bodyid")}
# The first name that a file has is taken: Kinect v2's own Neck lies above our neck.
_TRUNK_KEYS = {
    "neck": ("spineshoulder", "neck", "shouldercenter"),
    "torso": ("torso", "spinemid", "spine", "spinechest"),
    "pelvis": ("pelvis", "spinebase", "hipcenter"),
}
# OpenNI has no wrists or ankles but its hands and feet.
_LIMB_ENDS = {"wrist": "hand", "ankle": "foot"}


def is_recording_header(keys: list[str]) -> bool:
    """Whether a row names joint coordinates. It may still lack columns that are needed."""
    return sum(key[:-1] in _EVERY_JOINT_KEY and key[-1] in "xyz" for key in keys) >= 3


def has_recording_header(file: File) -> bool:
    """Whether a file is text with such a row near its top."""
    try:
        return bool(CsvFile(file, is_recording_header).header)
    except RecordingError:
        return False


def find_columns(table: CsvFile) -> dict[str, int]:
    """The index of each of `COLUMNS` that the table has. Its other columns are ignored."""
    if not table.header:
        raise RecordingError(
            f"{table.file} is not a recording: no header with time, head_x, head_y, head_z, ... "
            "is near its top"
        )
    keys = {name: _OTHER_KEYS.get(name, (column_key(name),)) for name in COLUMNS}
    taken: set[str] = set()
    for joint in JOINT_NAMES:
        spelled = (key for key in _joint_keys(joint) if key not in taken)
        key = next((key for key in spelled if f"{key}x" in table.keys), None)
        for part in ("x", "y", "z", "qx", "qy", "qz", "qw", "confidence"):
            keys[f"{joint}_{part}"] = (key + part,) if key else ()
        taken.add(key or "")

    columns = {}
    for name, spellings in keys.items():
        if key := next((key for key in spellings if key in table.keys), None):
            if table.keys.count(key) > 1:
                raise RecordingError(f"{table.file} has two columns for {name}; remove one")
            columns[name] = table.keys.index(key)
    needed = ("time", *POSITION_COLUMNS[: 3 * len(CORE_JOINT_NAMES)])
    if missing := [name for name in needed if name not in columns]:
        raise RecordingError(
            f"{table.file} lacks the column{'s' * (len(missing) > 1)} {', '.join(missing[:9])}"
            f"{', ...' * (len(missing) > 9)}; a recording needs time and the 15 core joints"
        )
    return columns


def _joint_keys(joint: str) -> tuple[str, ...]:
    side, _, part = joint.partition("_")
    if not part:
        return _TRUNK_KEYS.get(joint, (joint,))
    parts = (part, _LIMB_ENDS.get(part, part))
    return tuple(key for part in parts for key in (side + part, part + side))


_EVERY_JOINT_KEY = {key for joint in JOINT_NAMES for key in _joint_keys(joint)}
