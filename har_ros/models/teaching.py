"""Adds an activity to a fusion model from a few examples, without its training data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from har_ros.errors import ModelError
from har_ros.models.fusion.embedding import Embedding
from har_ros.models.fusion.model import REST_CLASSES, FusionModel, statistics_arrays
from har_ros.models.fusion.samples import clip_samples, live_samples
from har_ros.models.fusion.segments import gather_segments
from har_ros.models.fusion.statistics import ClassStatistics, ClassSums
from har_ros.models.model import PHASES, Model
from har_ros.models.shared.examples import (
    MAX_LABELS,
    check_examples,
    typical_durations_s,
    with_subjects,
)
from har_ros.models.shared.sides import mirror_labels
from har_ros.skeleton import IDLE, UNKNOWN, Motion

MIN_EXAMPLES = 2
_MIN_EXAMPLE_S = 0.3
_WINDOWS, _CLIPS = 800, 160


def teach(model: Model, label: str, examples: Sequence[Motion]) -> Model:
    """A new model that also knows `label`; `model` is left as it is.

    Each example is a levelled clip of the activity, or a stream in which it is labelled. Teaching
    a label that the model has weighs the examples as much as all that it knew of that label.

    >>> from har_ros.models import load_model
    >>> from har_ros.sensors.simulated import Person, simulate
    >>> from har_ros.skeleton import split_by_person
    >>> (stream,) = split_by_person(simulate([Person(["wave"] * 2)], rate_hz=10))
    >>> teach(load_model(), "greet", stream.clips()).labels[-1]
    'greet'

    Raises:
        ModelError: The model is of another method, or the examples are too few or too short.
    """
    if not isinstance(model, FusionModel):
        raise ModelError(f"only fusion models can be taught, and this is a {model.method} model")
    if not label.strip() or label in (IDLE, UNKNOWN):
        raise ModelError(f"'{label}' cannot name an activity; choose another label")
    labels = tuple(dict.fromkeys((*model.labels, label)))
    if len(labels) > MAX_LABELS:
        raise ModelError(f"the model already has {MAX_LABELS} labels, which is the limit")
    clips = _clips_of(label, examples)
    number, segments = labels.index(label), gather_segments(clips)
    twins, embed = mirror_labels(clips), Embedding(model.arrays)
    random = np.random.default_rng(0)

    live = live_samples(segments, twins, _WINDOWS, random)
    inside = live.labels == label
    phases = ClassSums.of(embed(live.windows[inside]), live.phases[inside], PHASES)
    whole = clip_samples(segments, twins, _CLIPS, random)
    clip = ClassSums.of(embed(whole.windows), whole.phases, 1)
    arrays = dict(model.arrays)
    first_phase = REST_CLASSES + PHASES * number
    for name, sums, first in (("live", phases, first_phase), ("clip", clip, number)):
        arrays |= statistics_arrays(name, _joined(model.statistics(name), sums, first, len(labels)))
    taught = {**model.card.get("taught", {}), label: f"{len(clips)} examples"}
    return replace(
        model,
        labels=labels,
        arrays=arrays,
        durations_s=model.durations_s | typical_durations_s(clips),
        card=with_subjects(model.card | {"taught": taught}, clips),
    )


def _clips_of(label: str, examples: Sequence[Motion]) -> list[Motion]:
    clips = []
    for example in examples:
        marked = [clip for clip in example.clips() if clip.label == label]
        if not marked and len({span.label for span in example.spans}) > 1:
            raise ModelError(f"{example.name} has several activities, and none is '{label}'")
        if not marked and (not len(example) or example.duration_s < _MIN_EXAMPLE_S):
            raise ModelError(f"{example.name or 'an example'} lasts under {_MIN_EXAMPLE_S} s")
        clips += marked or [clip.labelled(label) for clip in example.clips() or [example]]
    if len(clips) < MIN_EXAMPLES:
        raise ModelError(
            f"teaching needs at least {MIN_EXAMPLES} examples, and five is better; got {len(clips)}"
        )
    check_examples(clips)
    return clips


def _joined(old: ClassStatistics, sums: ClassSums, first: int, label_count: int) -> ClassStatistics:
    """The statistics as if the new classes had had one label's share of the training data."""
    new, weight = sums.statistics(), 1 / label_count
    rows = slice(first, first + len(new.shares))
    added = max(rows.stop - len(old.shares), 0)
    shares = np.pad(old.shares, (0, added))
    means = np.pad(old.means, ((0, added), (0, 0)))
    means[rows] = np.where(shares[rows, None] > 0, (means[rows] + new.means) / 2, new.means)
    shares[rows] = weight * new.shares
    covariance = (1 - weight) * old.factor @ old.factor.T + weight * new.factor @ new.factor.T
    return ClassStatistics(shares / shares.sum(), means, np.linalg.cholesky(covariance))
