"""The shipped bags of words, and the background that they learn."""

from dataclasses import replace

import pytest
from acted import clips, finished

from har_ros.models import make_estimator


@pytest.mark.parametrize("method", ["postures", "joints"])
def test_a_recording_without_labels_is_learned_as_background(method):
    waving = [replace(clip, spans=()) for clip in clips(["wave"])]
    estimator = make_estimator(method, window_s=2, idle_weight=2, calibrate=False)
    model = estimator.fit([*clips(["drink", "pick_up"]), *waving]).model_
    assert finished(clips(["wave"], [7])[0].frames(), model) == []
