"""A real recording of a person whom the model never saw, and what counts as its right labels."""

from har_ros.evaluation.streams import overlap
from har_ros.evaluation.subjects import of_subjects
from har_ros.models import make_estimator, save_model
from har_ros.recordings import load_motions
from har_ros.recordings.datasets import load_dataset
from har_ros.skeleton import Span
from har_ros.skeleton.messages import stamp_to_ns


def utkinect_scene(data, folder):
    """A model file trained on UTKinect's odd subjects, and subject 2's first recording."""
    training = of_subjects(load_motions([data / "utkinect.zip"]), list("13579"))
    save_model(make_estimator("fusion").fit(training).model_, folder / "model.npz")
    return folder / "model.npz", of_subjects(load_dataset("utkinect", data), ["2"])[0]


def assert_right_labels(events, motion, first_ns):
    """`events` are ended ActivityEvents, on a clock that read `first_ns` at the motion's start."""
    shift_ns = int(motion.stamps_ns[0]) - first_ns
    found = [
        Span(stamp_to_ns(event.start) + shift_ns, stamp_to_ns(event.end) + shift_ns, event.label)
        for event in events
    ]
    right = [
        true.label
        for true in motion.spans
        if any(span.label == true.label and overlap(span, true) > 0.1 for span in found)
    ]
    print(f"{len(right)} of {len(motion.spans)} activities found in {len(found)} events:", *right)
    assert len(right) > len(motion.spans) / 2 and len(right) > len(found) / 2, found
