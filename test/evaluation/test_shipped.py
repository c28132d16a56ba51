from dataclasses import replace

import numpy as np

from har_ros.evaluation import shipped
from har_ros.evaluation.metrics import Answer, ClipScores
from har_ros.models import load_model


def test_a_set_has_no_say_in_the_clip_weights_that_score_it(monkeypatch):
    """Only KARD gains from a shift, so all models get one but the model that KARD scores."""
    base = load_model("fusion")
    base.settings["clip_weights"] = [1.0, 1.0]
    scored = {}

    def clip_scores(model, name, motions):
        assert name not in model.card["subjects"]
        gains = name == "kard" and np.allclose(model.settings["clip_weights"], [0.5, 1.5])
        return ClipScores([Answer("wave", "wave" if gains else "clap")])

    def score(model, name, motions):
        assert name not in model.card["subjects"]
        scored[name] = model.settings["clip_weights"]

    monkeypatch.setattr(shipped, "_fit", lambda sets, _: replace(base, card={"subjects": [*sets]}))
    monkeypatch.setattr(shipped, "_clip_scores", clip_scores)
    monkeypatch.setattr(shipped, "_score", score)
    monkeypatch.setattr(shipped, "_card", lambda results: {})
    model = shipped.build({"cad60": [], "kard": [], "utkinect": []})
    assert scored == {"cad60": [0.5, 1.5], "kard": [1, 1], "utkinect": [0.5, 1.5]}
    assert model.settings["clip_weights"] == [0.5, 1.5]
