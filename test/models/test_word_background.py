"""The shipped bags of words, and the background that they learn."""

from dataclasses import replace

import numpy as np
import pytest
from acted import clips, finished, stream

from har_ros.models import load_model, make_estimator
from har_ros.skeleton import CORE_COUNT, Bodies


def test_the_shipped_joints_reads_a_source_with_the_core_joints_alone():
    motion = stream("pick_up")
    joints = motion.bodies.positions.copy()
    joints[:, CORE_COUNT:] = np.nan
    frames = replace(motion, bodies=Bodies.from_raw(joints)).frames()
    assert "pick_up" in [event.label for event in finished(frames, load_model("joints"))]


@pytest.mark.parametrize("method", ["postures", "joints"])
def test_a_recording_without_labels_is_learned_as_background(method):
    waving = [replace(clip, spans=()) for clip in clips(["wave"])]
    estimator = make_estimator(method, window_s=2, idle_weight=2, calibrate=False)
    model = estimator.fit([*clips(["drink", "pick_up"]), *waving]).model_
    assert finished(clips(["wave"], [7])[0].frames(), model) == []
