"""How the recogniser behaves on streams: steadiness, stillness, untaught activities and sides."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np
from bench import Bench

from har_ros.evaluation.findings import ResultTable
from har_ros.evaluation.metrics import score_clips
from har_ros.evaluation.streams import MIN_OVERLAP, Played, StreamScores, overlap, score_streams
from har_ros.models.shared.examples import by_label, labelled_clips
from har_ros.recordings.datasets import DATASETS
from har_ros.skeleton import IDLE, Bodies, Motion, Span, to_ns

_FRAME_NS = to_ns(1 / 30)
_NOT_STEADY = ("still", "random")
Row = list[str]


def behaviour(bench: Bench) -> ResultTable:
    rows = [
        *_steady(bench),
        *_short_gestures(bench),
        *_still(bench),
        *_untaught(bench, "kard"),
        *_untaught(bench, "utkinect"),
        *_untaught(bench, "kard", few=True),
        *_untaught(bench, "utkinect", few=True),
        *_sides(bench),
    ]
    return ResultTable("Behaviour on new people", ["Measure", bench.method], rows)


def _steady(bench: Bench) -> Iterator[Row]:
    """CAD-60's recordings are one activity each. The first change of label is its start."""
    parts, long_parts = [], []
    for index, fold in enumerate(bench.folds("cad60")[: 1 if bench.quick else None]):
        model = bench.model("cad60", fold)
        steady = [motion for motion in fold.test if motion.label not in _NOT_STEADY]
        parts.append(score_streams(model, steady))
        long_parts.append(score_streams(model, map(_ten_minutes_of, steady[index::7])))
    scores, long = StreamScores.pooled(parts), StreamScores.pooled(long_parts)
    changes = sum(len(stream.shown[2:]) for stream in scores.played)
    yield [
        "Label changes a minute in a steady activity (CAD-60)",
        f"{changes / scores.duration_s * 60:.2f}",
    ]
    yield [
        "Ten-minute activities found (CAD-60 recordings, played to and fro)",
        f"{long.events.right} of {long.events.true}, with {long.events.reported} events",
    ]


def _ten_minutes_of(clip: Motion) -> Motion:
    steps = np.arange(to_ns(600) // _FRAME_NS)
    last = len(clip) - 1
    rows = last - np.abs(steps % (2 * last) - last)
    return Motion(steps * _FRAME_NS, clip.bodies[rows]).labelled(clip.spans[0].label)


def _short_gestures(bench: Bench) -> Iterator[Row]:
    found = []
    for name in ("utkinect", "precog"):
        (fold,) = bench.folds(name)
        for stream in score_streams(bench.model(name, fold), fold.test).played:
            matched = {span for span, _ in stream.matches()}
            found += [s in matched for s in stream.truth if s.end_ns - s.start_ns <= to_ns(0.7)]
    yield [
        "Gestures of 0.7 s or less found (UTKinect and PRECOG streams)",
        f"{sum(found)} of {len(found)}",
    ]


def _still(bench: Bench) -> Iterator[Row]:
    """The first pose of one clip of each activity, held for ten seconds with 1 cm of jitter."""
    random, stamps_ns, shares = np.random.default_rng(0), np.arange(300) * _FRAME_NS, []
    for name in ("msr-action3d", "utkinect", "kard"):
        (fold,) = bench.folds(name)
        poses = [
            group[0].bodies.positions[0] for group in by_label(labelled_clips(fold.test)).values()
        ]
        held = (pose + random.normal(0, 0.01, (len(stamps_ns), *pose.shape)) for pose in poses)
        motions = [Motion(stamps_ns, Bodies.from_raw(positions)) for positions in held]
        for stream in score_streams(bench.model(name, fold), motions).played:
            starts_ns, labels = zip(*stream.shown, strict=True)
            shown = np.array(labels)[np.searchsorted(starts_ns, stamps_ns, "right") - 1]
            shares.append(np.mean(shown == IDLE))
    yield [
        "Time that a still person with 1 cm of jitter is `idle` (three sets)",
        f"{fmean(shares):.1%}",
    ]


def _untaught(bench: Bench, name: str, *, few: bool = False) -> Iterator[Row]:
    """Each third of the labels is left out in turn. Its spans are cut out of training streams.

    With `few`, a model knows only three labels, from cut clips with no background.
    """
    (fold,) = bench.folds(name)
    labels = list(by_label(labelled_clips(fold.train)))
    rejected, silent, kept = [], [], []
    for third in range(1 if bench.quick else 3):
        if few:
            left_out = set(labels) - set(labels[third :: len(labels) // 3][:3])
            training = [clip for clip in labelled_clips(fold.train) if clip.label not in left_out]
        else:
            left_out = set(labels[third::3])
            training = [part for motion in fold.train for part in _without(motion, left_out)]
        model = bench.fit(training)
        for stream in score_streams(model, fold.test).played:
            for span in stream.truth:
                label, best = _best_event(stream, span)
                if span.label in left_out:
                    rejected.append(best < MIN_OVERLAP)
                    silent.append(best <= 0)
                else:
                    kept.append(best >= MIN_OVERLAP and label == span.label)
    title = DATASETS[name].title + ", three labels" * few
    yield [
        f"Untaught activities that stay `unknown` or `idle` ({title})",
        f"{fmean(rejected):.1%}",
    ]
    yield ["The same, where even a brief event counts against it", f"{fmean(silent):.1%}"]
    yield [
        f"Taught activities that keep their label ({title})",
        f"{fmean(kept):.1%}",
    ]


def _without(motion: Motion, labels: set[str]) -> list[Motion]:
    """The parts of a motion between the spans of some labels."""
    holes = [span for span in motion.spans if span.label in labels]
    starts_ns = [int(motion.stamps_ns[0]), *(hole.end_ns + 1 for hole in holes)]
    ends_ns = [*(hole.start_ns - 1 for hole in holes), int(motion.stamps_ns[-1])]
    parts = (motion.cut(*ends) for ends in zip(starts_ns, ends_ns, strict=True))
    return [part for part in parts if len(part) > 1]


def _best_event(stream: Played, span: Span) -> tuple[str, float]:
    """The label of the event that overlaps a span best, and by how much."""
    overlaps = [(event.label, overlap(span, event)) for event in stream.found]
    return max(overlaps, key=lambda pair: pair[1], default=("", 0.0))


def _sides(bench: Bench) -> Iterator[Row]:
    (fold,) = bench.folds("precog")
    answers = score_clips(bench.model("precog", fold), fold.test).answers
    sided = [answer for answer in answers if "left" in answer.truth or "right" in answer.truth]
    swapped = sum(
        a.label != a.truth and a.label.replace("left", "right") == a.truth.replace("left", "right")
        for a in sided
    )
    yield ["Punches and kicks taken for the other side's (PRECOG)", f"{swapped} of {len(sided)}"]
