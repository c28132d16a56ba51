"""What an evaluation found, laid out as tables and as JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import Any, NamedTuple

from har_ros.evaluation.metrics import ClipScores, Tally, most_confused
from har_ros.evaluation.mistakes import Mistake, list_mistakes
from har_ros.evaluation.streams import StreamScores
from har_ros.models import Model
from har_ros.skeleton import NS_PER_S


class ResultTable(NamedTuple):
    """Plain text, for the terminal and the page alike."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


class FoldScores(NamedTuple):
    """The scores of one fold, or of several together."""

    name: str
    clips: ClipScores
    streams: StreamScores

    @classmethod
    def pooled(cls, name: str, parts: Sequence[FoldScores]) -> FoldScores:
        return cls(
            name,
            ClipScores.pooled(part.clips for part in parts),
            StreamScores.pooled(part.streams for part in parts),
        )

    def figures(self) -> dict[str, float]:
        """Each figure that this data supports, by its key in `_METRICS`."""
        has_data = {"clips": self.clips.answers, "streams": self.streams.played}
        values = {key: f.read(self) for key, f in _METRICS.items() if has_data[f.source]}
        return {key: value for key, value in values.items() if value is not None}


class _Metric(NamedTuple):
    source: str
    title: str
    style: str
    read: Callable[[FoldScores], float | None]


def _event_f1(scores: FoldScores) -> float | None:
    """Without true events it would be zero for a model that is right."""
    return scores.streams.event_f1 if scores.streams.events.true else None


_METRICS = {
    "clips": _Metric("clips", "Clips", "{:.0f}", lambda o: len(o.clips.answers)),
    "accuracy": _Metric("clips", "Accuracy", "{:.1%}", lambda o: o.clips.accuracy),
    "precision": _Metric("clips", "Precision", "{:.1%}", lambda o: o.clips.precision),
    "recall": _Metric("clips", "Recall", "{:.1%}", lambda o: o.clips.recall),
    "calibration_error": _Metric(
        "clips", "Calibration error", "{:.3f}", lambda o: o.clips.calibration_error
    ),
    "stream_minutes": _Metric(
        "streams", "Minutes of streams", "{:.1f}", lambda o: o.streams.duration_s / 60
    ),
    "event_f1": _Metric("streams", "Event F1", "{:.3f}", _event_f1),
    "frame_f1": _Metric("streams", "Frame F1", "{:.3f}", lambda o: o.streams.frame_f1),
    "frame_accuracy": _Metric(
        "streams", "Time labelled correctly", "{:.1%}", lambda o: o.streams.frame_accuracy
    ),
    "delay_s": _Metric("streams", "Delay to first report", "{:.2f} s", lambda o: o.streams.delay_s),
    "dating_error_s": _Metric(
        "streams", "Error of the dated start", "{:.2f} s", lambda o: o.streams.dating_error_s
    ),
    "false_events_per_hour": _Metric(
        "streams", "False events an hour", "{:.1f}", lambda o: o.streams.false_events_per_hour
    ),
    "label_changes_per_minute": _Metric(
        "streams", "Label changes a minute", "{:.1f}", lambda o: o.streams.label_changes_per_minute
    ),
}
_BY_FOLD = ("clips", "accuracy", "precision", "recall", "event_f1", "frame_f1")


@dataclass
class Assessment:
    """All that one evaluation found.

    Attributes:
        model: The model that was scored, or that of the last fold.
        new_people: Whether no test person was trained on; None if that cannot be known.
        notes: What a reader must know to judge the figures.
    """

    title: str
    protocol: str
    model: Model
    folds: list[FoldScores]
    new_people: bool | None
    notes: list[str]

    @cached_property
    def overall(self) -> FoldScores:
        return FoldScores.pooled("all", self.folds)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return list_mistakes(self.overall.clips, self.overall.streams)

    @cached_property
    def over_folds(self) -> dict[str, tuple[float, float]]:
        """The mean and standard deviation of each figure that several folds have."""
        folds = [fold.figures() for fold in self.folds]
        values = {key: [fold[key] for fold in folds if key in fold] for key in _METRICS}
        return {key: (fmean(each), stdev(each)) for key, each in values.items() if len(each) > 1}

    def summary(self) -> ResultTable:
        rows = []
        for key, value in self.overall.figures().items():
            spread = " ± ".join(_cell(key, part) for part in self.over_folds.get(key, ()))
            rows.append([_METRICS[key].title, _cell(key, value), spread])
        width = 3 if self.over_folds else 2
        header = ["Measure", "Overall", f"Mean ± SD of {len(self.folds)} folds"]
        return ResultTable("Summary", header[:width], [row[:width] for row in rows])

    def details(self) -> list[ResultTable]:
        """The tables by fold and by label, and the commonest mistakes; none of them is empty."""
        clips, streams = self.overall.clips, self.overall.streams
        keys = [key for key in _BY_FOLD if key in self.over_folds]
        folds = {fold.name: fold.figures() for fold in self.folds if keys}
        tables = [
            ResultTable(
                "By fold",
                ["Tested on", *(_METRICS[key].title for key in keys)],
                [[name, *(_cell(k, fold.get(k)) for k in keys)] for name, fold in folds.items()],
            ),
            _label_table("Clips by label", clips.by_label),
            _label_table("Events by label", streams.by_label),
            ResultTable(
                "Most confused", ["Truth", "Taken for", "Clips"], most_confused(clips.confusion)
            ),
        ]
        return [table for table in tables if table.rows]

    def json_lines(self) -> Iterator[dict[str, Any]]:
        """The summary first, then folds, labels, confusions and mistakes."""
        yield {
            "kind": "summary",
            "method": self.model.method,
            "protocol": self.protocol,
            "new_people": self.new_people,
            **self.overall.figures(),
            "mean": {key: mean for key, (mean, _) in self.over_folds.items()},
            "sd": {key: spread for key, (_, spread) in self.over_folds.items()},
            "notes": self.notes,
        }
        for fold in self.folds:
            yield {"kind": "fold", "tested_on": fold.name, **fold.figures()}
        clips, streams = self.overall.clips, self.overall.streams
        for kind, by_label in (("clip_label", clips.by_label), ("event_label", streams.by_label)):
            for label, tally in by_label.items():
                shares = {"precision": tally.precision, "recall": tally.recall, "f1": tally.f1}
                yield {"kind": kind, "label": label, **tally._asdict(), **shares}
        for (truth, label), count in sorted(clips.confusion.items()):
            yield {"kind": "confusion", "truth": truth, "label": label, "clips": count}
        for file, start_ns, end_ns, of, truth, label in self.mistakes:
            where = {"file": file, "start": start_ns / NS_PER_S, "end": end_ns / NS_PER_S}
            yield {"kind": "mistake", "of": of, **where, "truth": truth, "label": label}


def _cell(key: str, value: float | None) -> str:
    return "" if value is None else _METRICS[key].style.format(value)


def _label_table(title: str, by_label: dict[str, Tally]) -> ResultTable:
    return ResultTable(
        title,
        ["Label", "True", "Reported", "Precision", "Recall"],
        [
            [label, t.true, t.reported, f"{t.precision:.1%}", f"{t.recall:.1%}"]
            for label, t in by_label.items()
        ],
    )
