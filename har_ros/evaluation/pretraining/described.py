"""Which of our activities the clips of CMU and ACCAD hold, model-labelled from their descriptions.

Any other clip of theirs holds walking or nothing of ours.
"""

import re
from pathlib import PurePath

#: Labels: a pattern for the clips that hold them, and one for the clips that may.
_CLIPS = {
    ("drink",): (
        r"13_0[7-9]|14_(0[45]|37)|62_12|79_(38|4[01])|80_40",
        r"2[23]_13|56_05|80_(28|31)|86_0[24]|137_(0[159]|1[37]|2[16]|3[059])",
    ),
    ("eat",): (r"79_(1[25]|42)|80_(24|33)", ""),
    ("lie_down", "get_up"): (
        r"77_1[6-8]|111_(0[6-8]|12)|113_08|114_(02|11)|140_0[1-489]|.*(ToLie|LieTo[A-Z]).*",
        r"82_05|85_15|88_04|90_1[236-8]|114_16|.*_Lie.*",
    ),
    ("phone_call",): (r"79_36|80_25", r"79_37|80_26"),
    ("pick_up",): (
        r"02_06|26_(09|1[01])|64_(2[6-9]|30)|69_(6[89]|7[0-5])|80_08|111_1[78]|115_\d\d|"
        r"137_(18|2[27]|3[16]|40)|143_1[0-3]|.*PickUp.*",
        r"56_0[3-8]|64_(1[6-9]|2\d)|74_0[78]|77_0[6-8]|137_(0[26]|1[04])|.*(LiftBox|PutDown).*",
    ),
    ("sit_down", "stand_up"): (
        r"13_0[4-6]|14_(29|3[0-2])|75_(17|19|20)|86_(09|1[05])|111_(09|1[01])|113_15|114_0[4-6]|"
        r"141_17|143_1[89]",
        r"13_0[1-3]|14_2[78]|15_(02|10)|1[89]_1[2-4]|2[23]_0[1-39]|40_06|75_18|82_05|114_16",
    ),
    ("throw",): (
        r"111_33|113_24|124_0[12]",
        r"15_12|2[23]_2[2-5]|3[34]_0[12]|124_(04|1[23])|141_(1[01]|28)|143_2[02]",
    ),
    ("wave",): (r"111_37|113_27|141_16|143_25", r"13_2[6-8]|14_2[4-6]"),
}


def described(clip_name: str) -> tuple[list[str], list[str]]:
    """The labels that a clip holds somewhere, and those that it may hold."""
    stem = PurePath(clip_name).stem
    sure, possible = (
        [label for labels, of in _CLIPS.items() if re.fullmatch(of[kind], stem) for label in labels]
        for kind in (0, 1)
    )
    return sure, possible
