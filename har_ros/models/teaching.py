"""Adds an activity to a fusion model from a few examples, without its training data."""

from collections.abc import Sequence
from dataclasses import replace
from warnings import catch_warnings, simplefilter

import numpy as np
from numpy.typing import ArrayLike

from har_ros.errors import ModelError
from har_ros.models.fusion.calibration import USUAL_TO_START, start_and_go_on
from har_ros.models.fusion.embedding import Embedding
from har_ros.models.fusion.gates import gates_for, label_gates, moments_of, with_constant
from har_ros.models.fusion.model import NOTHING_FROM, FusionModel, statistics_arrays
from har_ros.models.fusion.samples import clip_samples, live_samples, near_miss_windows
from har_ros.models.fusion.segments import gather_segments
from har_ros.models.fusion.statistics import REST_CLASSES, ClassStatistics, ClassSums
from har_ros.models.model import PHASES, Model
from har_ros.models.shared.examples import MAX_LABELS, typical_durations_s, with_subjects
from har_ros.models.shared.sides import mirror_labels
from har_ros.models.teaching_examples import usable_clips
from har_ros.skeleton import IDLE, UNKNOWN, Floats, Motion

_WINDOWS, _CLIPS = 800, 160
#: What is taught as nothing gets a gate for each second, within these limits for one lesson.
_NOTHING_GATES, _WINDOWS_PER_GATE = (12, 48), 50
#: A lesson of nothing weighs as much as one label among this many.
_NOTHING_AMONG = 10
#: A gate of nothing is dropped if it takes in this share of an activity that is taught later.
_MOST_OVERLAP = 0.1


def teach(model: Model, label: str, examples: Sequence[Motion]) -> Model:
    """A new model that also knows `label`; `model` is left as it is.

    Each example is a levelled clip of the activity, or a stream in which it is labelled. Teaching
    a label that the model has weighs the examples as much as all that it knew of that label.
    The label `unknown` says that the examples were nothing: such movement then gives no event.

    >>> from har_ros.models import load_model
    >>> from har_ros.sensors.simulated import Person, simulate
    >>> from har_ros.skeleton import split_by_person
    >>> (stream,) = split_by_person(simulate([Person(["wave"] * 2)], rate_hz=10))
    >>> teach(load_model(), "greet", stream.clips()).labels[-1]
    'greet'

    Raises:
        ModelError: The model is of another method, or the examples are too few, too short or still.
    """
    if not isinstance(model, FusionModel):
        raise ModelError(f"only fusion models can be taught, and this is a {model.method} model")
    if not label.strip() or label == IDLE:
        raise ModelError(f"'{label}' cannot name an activity; choose another label")
    if len({*model.labels, label} - {UNKNOWN}) > MAX_LABELS:
        raise ModelError(f"the model already has {MAX_LABELS} labels, which is the limit")
    clips, random = usable_clips(label, examples), np.random.default_rng(0)
    if label == UNKNOWN:
        taught = _with_nothing(model, clips, random)
    else:
        taught = _with_activity(model, label, clips, random)
    count = f"{len(clips)} example" + "s" * (len(clips) > 1)
    lessons = {**model.card.get("taught", {}), label: count}
    return replace(taught, card=with_subjects(model.card | {"taught": lessons}, clips))


def _with_activity(
    model: FusionModel, label: str, clips: list[Motion], random: np.random.Generator
) -> FusionModel:
    labels = tuple(dict.fromkeys((*model.labels, label)))
    number, segments = labels.index(label), gather_segments(clips)
    twins, embed = mirror_labels(clips), Embedding(model.arrays)

    live = live_samples(segments, twins, _WINDOWS, random)
    inside = live.labels == label
    points = embed(live.windows[inside])
    phases = ClassSums.of(points, live.phases[inside], PHASES)
    whole = clip_samples(segments, twins, _CLIPS, random)
    clip = ClassSums.of(embed(whole.windows), whole.phases, 1)
    first_phase = REST_CLASSES + PHASES * number
    statistics = _joined(model.statistics("live"), phases, first_phase, len(labels))
    of_clips = _joined(model.statistics("clip"), clip, number, len(labels))
    arrays = model.arrays | statistics_arrays("live", statistics)
    arrays |= statistics_arrays("clip", of_clips)

    def with_row(old: Floats, row: ArrayLike) -> Floats:
        return np.vstack([old[:number], row, old[number + 1 :]])

    near_misses = moments_of(embed(near_miss_windows(segments, random)))
    arrays["gates"] = with_row(model.gates, label_gates(statistics, near_misses)[number])
    durations_s = model.durations_s | typical_durations_s(clips)
    familiarity = with_row(model.familiarity, start_and_go_on(USUAL_TO_START, durations_s[label]))
    # The newest lesson holds, if this movement was once taught as nothing.
    scores = with_constant(points[live.phases[inside] == PHASES // 2]) @ model.nothing.T
    arrays["nothing"] = model.nothing[(scores > NOTHING_FROM).mean(0) < _MOST_OVERLAP]
    return replace(
        model,
        labels=labels,
        settings=model.settings | {"familiarity": familiarity.tolist()},
        arrays={name: array for name, array in arrays.items() if array.size},
        durations_s=durations_s,
    )


def _with_nothing(
    model: FusionModel, clips: list[Motion], random: np.random.Generator
) -> FusionModel:
    """The examples may show anything, so each kind of moment in them gets its own gate."""
    from scipy.cluster.vq import kmeans2

    segments = gather_segments(clips)
    count = int(np.clip(sum(clip.duration_s for clip in clips), *_NOTHING_GATES))
    embed, known = Embedding(model.arrays), model.statistics("live")
    points = embed(live_samples(segments, {}, count * _WINDOWS_PER_GATE, random).windows)
    with catch_warnings():
        simplefilter("ignore")  # of clusters that come out empty, which are dropped
        _, kinds = kmeans2(points, points[:: len(points) // count], minit="matrix")
    _, kinds = np.unique(kinds, return_inverse=True)
    sums = ClassSums.of(points, kinds, kinds.max() + 1)
    both = _joined(known, sums, len(known.shares), _NOTHING_AMONG)
    near_misses = moments_of(embed(near_miss_windows(segments, random)))
    gates = gates_for(both.means[len(known.shares) :], both, near_misses)
    return replace(model, arrays=model.arrays | {"nothing": np.vstack([model.nothing, gates])})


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
