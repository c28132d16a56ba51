"""Picks the examples of one activity out of recordings, to teach it."""

from har_ros.errors import HarError
from har_ros.recordings.labels import respelled
from har_ros.recordings.recording import Recording
from har_ros.skeleton import Motion


def examples_of(recordings: list[Recording], label: str) -> list[Motion]:
    """The stretches with this label, and of each file without labels its main person."""
    labelled, examples = [], []
    for recording in recordings:
        motions = recording.motions()
        if not motions:
            raise HarError(f"{recording.name} shows nobody")
        labelled += (clips := [clip for motion in motions for clip in motion.clips()])
        examples += [] if clips else [max(motions, key=len)]
    labelled = respelled(labelled, [label])
    found = {clip.spans[0].label for clip in labelled}
    if label in found:
        labelled = [clip for clip in labelled if clip.label == label]
    elif len(found) > 1:
        raise HarError(
            f"the files have {len(found)} labels, such as {min(found)}, and none is {label}; "
            "give files of one activity, or use their label"
        )
    return [example.labelled(label) for example in labelled + examples]
