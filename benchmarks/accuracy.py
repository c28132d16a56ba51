"""Accuracy on new people, on clips and on streams, beside the peers'."""

from statistics import fmean, stdev

import peers
from bench import Bench

from har_ros.evaluation.findings import ResultTable
from har_ros.evaluation.metrics import ClipScores, score_clips
from har_ros.evaluation.protocols import seeded_splits
from har_ros.evaluation.streams import StreamScores, score_streams
from har_ros.models.shared.examples import labelled_clips
from har_ros.recordings.datasets import DATASETS

CLIP_SETS = ("msr-action3d", "utkinect", "kard", "msr-daily", "cad60")
STREAM_SETS = ("utkinect", "precog")


def clips(bench: Bench) -> ResultTable:
    rows = []
    for name in CLIP_SETS:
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
                *(f"{scores.accuracy:.1%}" for scores in (*theirs, ours)),
                f"{ours.calibration_error:.3f}",
            ]
        )
    return ResultTable(
        "Clips: odd subjects train (CAD-60: each person left out)",
        ["Set", *peers.PEERS, bench.method, "Calibration error"],
        rows,
    )


def splits(bench: Bench) -> ResultTable:
    rows, count = [], 2 if bench.quick else 10
    for name in CLIP_SETS:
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
        theirs = {peer: peers.stream_scores(peer, raw_fold) for peer in peers.PEERS}
        contenders = {
            **{f"{peer}, {set_up}": scores for peer, (scores, set_up) in theirs.items()},
            bench.method: score_streams(bench.model(name, fold), fold.test),
            f"{bench.method}, trained on cut clips": score_streams(
                bench.fit(labelled_clips(fold.train)), fold.test
            ),
        }
        rows += [[DATASETS[name].title, who, *_stream_cells(s)] for who, s in contenders.items()]
    return ResultTable(
        "Streams: odd subjects train",
        [
            *("Set", "Method", "Event F1", "Frame F1", "Delay", "Dating error"),
            *("False events an hour", "Label changes a minute"),
        ],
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
