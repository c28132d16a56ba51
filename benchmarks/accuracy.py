"""Accuracy on new people, on clips and on streams, beside the peers'."""

from statistics import fmean, stdev

import peers
from bench import Bench, judged

from har_ros.evaluation.findings import ResultTable
from har_ros.evaluation.metrics import ClipScores, score_clips
from har_ros.evaluation.protocols import seeded_splits
from har_ros.evaluation.shipped import leave_one_set_out, mean_recall
from har_ros.evaluation.streams import StreamScores, score_streams
from har_ros.evaluation.vocabulary import SETS
from har_ros.models import SHIPPED_MODELS
from har_ros.models.shared.examples import labelled_clips
from har_ros.recordings.datasets import DATASETS

CLIP_TARGETS = {
    "msr-action3d": 0.95,
    "utkinect": 0.99,
    "kard": 0.993,
    "msr-daily": 0.83,
    "cad60": 0.95,
}
STREAM_SETS = ("utkinect", "precog")
_PEER_VOTES = (1, 3, 5)


def clips(bench: Bench) -> ResultTable:
    rows = []
    for name, target in CLIP_TARGETS.items():
        ours = ClipScores.pooled(
            score_clips(bench.model(name, fold), fold.test) for fold in bench.folds(name)
        )
        theirs = [
            ClipScores.pooled(peers.clip_scores(peer, bench.folds(name, raw=True)))
            for peer in peers.PEERS
        ]
        rows.append(
            [
                DATASETS[name].title,
                *(f"{scores.accuracy:.1%}" for scores in theirs),
                *judged(ours.accuracy, "{:.1%}", least=target),
                f"{ours.calibration_error:.3f}",
            ]
        )
    return ResultTable(
        "Clips: odd subjects train (CAD-60: each person left out)",
        ["Set", *peers.PEERS, bench.method, "Target", "Met", "Calibration error"],
        rows,
    )


def splits(bench: Bench) -> ResultTable:
    rows, count = [], 2 if bench.quick else 10
    for name in CLIP_TARGETS:
        folds = seeded_splits(bench.motions(name), count)
        columns = [
            *(peers.clip_scores(p, seeded_splits(bench.raw(name), count)) for p in peers.PEERS),
            [score_clips(bench.fit(fold.train), fold.test) for fold in folds],
        ]
        shares = ([100 * scores.accuracy for scores in column] for column in columns)
        cells = (f"{fmean(each):.1f} ± {stdev(each):.1f}" for each in shares)
        rows.append([DATASETS[name].title, len(folds), *cells])
    return ResultTable(
        "Clips: per cent right, mean ± SD over seeded halves of the people",
        ["Set", "Splits", *peers.PEERS, bench.method],
        rows,
    )


def streams(bench: Bench) -> ResultTable:
    rows = []
    for name in STREAM_SETS:
        (fold,), (raw_fold,) = bench.folds(name), bench.folds(name, raw=True)
        smoothed = (peers.stream_scores(raw_fold, votes) for votes in _PEER_VOTES)
        contenders = {
            "MiniRocket, its best smoothing": max(smoothed, key=lambda scores: scores.event_f1),
            bench.method: score_streams(bench.model(name, fold), fold.test),
            f"{bench.method}, trained on cut clips": score_streams(
                bench.fit(labelled_clips(fold.train)), fold.test
            ),
        }
        rows += [[DATASETS[name].title, who, *_stream_cells(s)] for who, s in contenders.items()]
    return ResultTable(
        "Streams: odd subjects train (targets: event F1 ≥ 0.90, delay ≤ 1 s)",
        [
            *("Set", "Method", "Event F1", "Frame F1", "Delay", "Dating error"),
            *("False events an hour", "Label changes a minute"),
        ],
        rows,
    )


def shipped(bench: Bench) -> ResultTable | None:
    if bench.method not in SHIPPED_MODELS:
        return None
    results = list(leave_one_set_out({name: bench.motions(name) for name in SETS}, bench.method))
    rows = [
        [
            f"Recall on {DATASETS[result.name].title}, {len(result.clips.by_label)} shared labels",
            f"{result.clips.recall:.1%}",
        ]
        for result in results
    ]
    hours = sum(result.hours for result in results)
    false = sum(result.false_gestures for result in results)
    rows += [
        ["Mean recall", *judged(mean_recall(results), "{:.1%}", least=0.9)],
        [
            f"False gestures an hour ({false} in {hours:.2f} h of ordinary life)",
            *judged(false / hours, "{:.1f}", most=2),
        ],
    ]
    return ResultTable(
        "The shipped model's recipe, with each set left out of training in turn",
        ["Measure", bench.method, "Target", "Met"],
        rows,
    )


def _stream_cells(scores: StreamScores) -> list[str]:
    return [
        f"{scores.event_f1:.3f}",
        f"{scores.frame_f1:.3f}",
        *("none" if s is None else f"{s:.2f} s" for s in (scores.delay_s, scores.dating_error_s)),
        f"{scores.false_events_per_hour:.0f}",
        f"{scores.label_changes_per_minute:.1f}",
    ]
