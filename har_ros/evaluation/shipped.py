"""Builds the shipped models, and measures them on sets that they were not trained on.

Rebuild both: ./har python -m har_ros.evaluation.shipped [DATA_DIR]
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from har_ros.errors import HarError
from har_ros.evaluation.metrics import ClipScores, most_confused, score_clips
from har_ros.evaluation.protocols import cut_into
from har_ros.evaluation.streams import StreamScores, score_streams
from har_ros.evaluation.vocabulary import ORDINARY_LIFE, OTHER, SETS, SHORT_GESTURES, our_label
from har_ros.models import SHIPPED_MODELS, Model, make_estimator, save_model
from har_ros.models.file import SHIPPED_FOLDER
from har_ros.recordings import load_motions
from har_ros.recordings.datasets import DATASETS
from har_ros.recordings.datasets.location import default_data_dir
from har_ros.skeleton import Motion

#: Long recordings are few, so they are cut into pieces, to weigh as much as other sets' clips.
_PIECE_S = 10
#: Sets cut their clips differently, which can mislead fusion's clip classifier more than the live
#: one's vote. These are the shares by which the weight of the first may fall and the second's rise.
_SHIFTS = (0.0, 0.5, -0.5, 1.0)

Sets = Mapping[str, Sequence[Motion]]


class LeftOutScores(NamedTuple):
    """How a model trained on the other sets does on this one.

    Attributes:
        clips, streams: Only labels that the other sets have too can be right or missed.
        ordinary_life: The recordings that hold none of `SHORT_GESTURES`, in `ORDINARY_LIFE`.
    """

    name: str
    clips: ClipScores
    streams: StreamScores
    ordinary_life: StreamScores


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


def build(sets: Sets, method: str = "fusion") -> Model:
    """One model from all the sets, with figures on its card from leaving each set out.

    A set that is left out has no say in the clip weights of the model that it scores either.
    """
    names = frozenset(sets)

    @cache
    def fitted(training: frozenset[str]) -> Model:
        return _fit({name: sets[name] for name in sets if name in training}, method)

    def trained(training: frozenset[str]) -> Model:
        def recall(shift: float) -> float:
            models = {name: _shifted(fitted(training - {name}), shift) for name in training}
            return fmean(_clip_scores(m, name, sets[name]).recall for name, m in models.items())

        model = fitted(training)
        return _shifted(model, max(_SHIFTS, key=recall)) if method == "fusion" else model

    results = [_score(trained(names - {name}), name, sets[name]) for name in sets]
    model = trained(names)
    return replace(model, card=model.card | _card(results))


def _fit(sets: Sets, method: str) -> Model:
    pieces = [
        piece
        for name, motions in sets.items()
        for motion in translated(name, motions)
        for piece in (
            cut_into(motion, max(1, int(motion.duration_s // _PIECE_S)))
            if motion.label
            else [motion]
        )
    ]
    return make_estimator(method).fit(pieces).model_


def _shifted(model: Model, shift: float) -> Model:
    of_clip, of_vote = model.settings["clip_weights"]
    weights = [of_clip * (1 - shift), of_vote * (1 + shift)]
    return replace(model, settings=model.settings | {"clip_weights": weights})


def _known(model: Model, name: str, motions: Iterable[Motion]) -> Iterator[Motion]:
    for motion in translated(name, motions):
        yield replace(motion, spans=tuple(s for s in motion.spans if s.label in model.labels))


def _clip_scores(model: Model, name: str, motions: Sequence[Motion]) -> ClipScores:
    return score_clips(model, _known(model, name, motions))


def _score(model: Model, name: str, motions: Sequence[Motion]) -> LeftOutScores:
    streams = _known(model, name, (motion for motion in motions if motion.label is None))
    life = [m for m in motions if our_label(name, m.spans[0].label) not in SHORT_GESTURES]
    return LeftOutScores(
        name,
        _clip_scores(model, name, motions),
        score_streams(model, streams),
        score_streams(model, life if name in ORDINARY_LIFE else []),
    )


def _card(results: Sequence[LeftOutScores]) -> dict[str, Any]:
    confusion = sum((Counter(result.clips.confusion) for result in results), Counter())
    life = StreamScores.pooled(result.ordinary_life for result in results)
    gestures = sum(life.by_label[g].reported for g in SHORT_GESTURES if g in life.by_label)
    sets = [DATASETS[result.name] for result in results]
    return {
        "data": {each.title: {"citation": each.citation, "terms": each.terms} for each in sets},
        "holds": "learned parameters only, no recorded frames",
        "events_on_streams_of_a_set_left_out_of_training": {
            DATASETS[name].title: {
                "minutes": round(streams.duration_s / 60, 1),
                "activities": streams.events.true,
                "right": streams.events.right,
                "false": streams.events.reported - streams.events.right,
            }
            for name, _, streams, _ in results
            if streams.played
        },
        "mean_recall_on_a_set_left_out_of_training": {
            **{DATASETS[r.name].title: f"{r.clips.recall:.1%}" for r in results},
            "mean": f"{fmean(r.clips.recall for r in results):.1%}",
        },
        "false_gestures_an_hour_of_ordinary_life": round(gestures / life.duration_s * 3600, 1),
        "known_confusions": [
            f"{truth} taken for {label} ({count} clips)"
            for truth, label, count in most_confused(confusion, 8)
        ],
    }


def rebuild(data_dir: Path) -> None:
    """Replace both shipped files."""
    sets = {name: load_motions(data_dir / f"{name}.zip") for name in SETS}
    for method in SHIPPED_MODELS:
        save_model(build(sets, method), SHIPPED_FOLDER / f"{method}.npz", overwrite=True)
        print(f"Wrote {SHIPPED_FOLDER / method}.npz")


if __name__ == "__main__":
    try:
        rebuild(Path(sys.argv[1]) if sys.argv[1:] else default_data_dir())
    except HarError as error:
        sys.exit(f"har: {error}")
