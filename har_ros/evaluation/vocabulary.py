"""The shipped models' labels, and which label of each public set becomes which.

A set's label that is listed nowhere is a near miss, and becomes `OTHER`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from har_ros.skeleton import Motion

#: Movement that is none of our activities. It is learned as background.
OTHER = "other"
#: What the network learns. The descriptor classifier knows the rest, which rest on one room each.
MAIN_LABELS = (
    "clap", "drink", "eat", "get_up", "lie_down", "phone_call", "pick_up", "sit_down", "stand_up",
    "throw", "walk", "wave",
)  # fmt: skip

#: Our label: the labels in each set that mean it.
VOCABULARY: dict[str, dict[str, tuple[str, ...]]] = {
    "brush_teeth": {"cad60": ("brushing_teeth",)},
    "carry": {"utkinect": ("carry",)},
    "clap": {"kard": ("hand_clap",), "msr-action3d": ("hand_clap",), "utkinect": ("clap_hands",)},
    "cook": {"cad60": ("cooking_chopping", "cooking_stirring")},
    "drink": {
        "cad60": ("drinking_water",),
        "kard": ("drink",),
        "msr-daily": ("drink",),
        "humanact12": ("drink",),
    },
    "eat": {"msr-daily": ("eat",), "humanact12": ("eat",)},
    "lie_down": {"msr-daily": ("lie_down_on_sofa",)},
    "phone_call": {
        "cad60": ("talking_on_the_phone",),
        "kard": ("phone_call",),
        "msr-daily": ("call_cellphone",),
        "humanact12": ("phone",),
    },
    # A skeleton shows no object, so any bend to the floor and back counts.
    "pick_up": {"kard": ("bend",), "msr-action3d": ("bend",), "utkinect": ("pick_up",)},
    "read": {"msr-daily": ("read_book",)},
    "sit_down": {
        "kard": ("sit_down",),
        "msr-daily": ("sit_down",),
        "utkinect": ("sit_down",),
        "humanact12": ("sit",),
    },
    "stand_up": {"kard": ("stand_up",), "msr-daily": ("stand_up",), "utkinect": ("stand_up",)},
    "throw": {
        "kard": ("high_throw",),
        "msr-action3d": ("high_throw",),
        "msr-daily": ("toss_paper",),
        "utkinect": ("throw",),
        "humanact12": ("throw",),
    },
    "use_computer": {"cad60": ("working_on_computer",), "msr-daily": ("use_laptop",)},
    "vacuum": {"msr-daily": ("vacuum",)},
    "walk": {
        "kard": ("walk",),
        "msr-daily": ("walk",),
        "utkinect": ("walk",),
        "humanact12": ("walk",),
        "gist-gait": ("walk",),
    },
    "wave": {
        "kard": ("high_arm_wave", "two_hand_wave"),
        "msr-action3d": ("high_arm_wave", "two_hand_wave"),
        "utkinect": ("wave_hands",),
    },
    "write": {"msr-daily": ("write",)},
    "write_on_board": {"cad60": ("writing_on_whiteboard",)},
}
#: Labels that a skeleton cannot tell from some of ours, which they may be. They count neither way.
UNCLEAR: dict[str, dict[str, tuple[str, ...]]] = {
    "cad60": {"rinsing_mouth_with_water": ("drink",), "random": MAIN_LABELS},
    # Its people lean down to a bin with the paper, and to a stand for the umbrella.
    "kard": {
        "horizontal_arm_wave": ("wave",),
        "take_umbrella": ("pick_up",),
        "toss_paper": ("pick_up",),
    },
    "msr-action3d": {"horizontal_arm_wave": ("wave",), "pick_up_and_throw": ("pick_up", "throw")},
    "msr-daily": {"cheer_up": ("wave",)},
}
#: Left out in turn. The two MSR sets may show the same people, so they go together.
FOLDS = (("cad60",), ("humanact12",), ("kard",), ("msr-action3d", "msr-daily"), ("utkinect",))
#: The sets that the descriptor classifier and the two papers' methods learn from.
SETS = ("cad60", "kard", "msr-action3d", "msr-daily", "utkinect")


def our_label(set_name: str, label: str) -> str | None:
    """What a set's label becomes, or None if that is unclear."""
    if label in UNCLEAR.get(set_name, ()):
        return None
    return next((ours for ours, of in VOCABULARY.items() if label in of.get(set_name, ())), OTHER)


def translated(name: str, motions: Iterable[Motion]) -> Iterator[Motion]:
    """The recordings that the vocabulary uses, under its labels. `OTHER` becomes unlabelled.

    The whole set counts as one subject, so that confidence is calibrated for a new tracker.
    """
    for motion in motions:
        ours = {span.label: our_label(name, span.label) for span in motion.spans}
        if all(ours.values()):
            spans = (replace(span, label=ours[span.label] or OTHER) for span in motion.spans)
            kept = tuple(span for span in spans if span.label != OTHER)
            yield replace(motion, spans=kept, subject=name)
