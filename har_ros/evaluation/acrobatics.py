"""The CMU clips that are not ordinary movement. They are model-labelled from their descriptions."""

from pathlib import PurePath

from har_ros.recordings import Recording
from har_ros.recordings.datasets import DATASETS

_FALLS = "85_15 88_04 90_12 90_13 90_16 90_17 90_18"
# Cartwheels, flips, handstands, rolls, dives and breakdance.
_ACROBATICS = (
    "49_06 49_07 49_08 49_21 85_01 85_02 85_03 85_04 85_05 85_06 85_07 85_08 85_10 85_11 85_12 "
    "85_13 85_14 87_03 87_04 87_05 88_01 88_02 88_05 88_07 88_08 88_09 89_03 89_04 89_05 90_01 "
    "90_02 90_03 90_04 90_08 90_09 90_11 90_14 90_15 90_19 90_20 90_21 90_28 90_29 90_33 90_34 "
    "90_35 90_36 127_23 127_24 128_09 128_10 128_11"
)
CMU_LEFT_OUT = frozenset(f"{_FALLS} {_ACROBATICS}".split())


def is_acrobatic(recording: Recording) -> bool:
    """Whether this is one of CMU's real falls or acrobatics."""
    return recording.kind == DATASETS["cmu"].title and PurePath(recording.name).stem in CMU_LEFT_OUT
