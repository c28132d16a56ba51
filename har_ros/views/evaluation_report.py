"""The page of `har evaluate --report`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from har_ros.care.history.periods import local_time
from har_ros.care.journal.entries import NS_PER_MS
from har_ros.evaluation.findings import Assessment, FoldScores, ResultTable
from har_ros.evaluation.metrics import Confusion
from har_ros.evaluation.mistakes import Mistake
from har_ros.evaluation.streams import BACKGROUND, Played
from har_ros.skeleton import NS_PER_S, Span, format_stamp, is_date
from har_ros.views.drawing import Canvas
from har_ros.views.pages import Bar, bars, duration, hues, ticks, write_page

_MOST_TIMELINES = 60
_MOST_TICKS = 8


class _Timeline(NamedTuple):
    title: str
    detail: str
    truth: list[Bar]
    found: list[Bar]
    axis: Sequence[tuple[float, str]] = ()


class _Matrix(NamedTuple):
    title: str
    columns: list[str]
    rows: dict[str, list[int]]


def write_report(
    assessment: Assessment, path: Path, view_options: Sequence[str] = (), *, overwrite: bool = False
) -> None:
    """Write one self-contained page with the figures, confusions, timelines and mistakes.

    Args:
        view_options: What `har view` is to be given to show a mistake.
    """
    clips, streams = assessment.overall.clips, assessment.overall.streams
    if streams.played:
        worst_first = sorted(streams.played, key=_mistake_count, reverse=True)
        timelines = [_stream_timeline(stream) for stream in worst_first[:_MOST_TIMELINES]]
    else:
        timelines = [_clip_timeline(fold) for fold in assessment.folds[:_MOST_TIMELINES]]
    matrices = [_matrix("Clips", clips.confusion), _matrix("Frames of streams", streams.confusion)]
    write_page(
        "evaluation.html",
        path,
        overwrite=overwrite,
        title=assessment.title,
        notes=assessment.notes,
        summary=assessment.summary(),
        tables=assessment.details(),
        matrices=[matrix for matrix in matrices if matrix.rows],
        timelines=timelines,
        mistakes=_mistake_table(assessment.mistakes, view_options),
        stream_count=len(streams.played),
        hues=hues(bar.span.label for line in timelines for bar in line.truth + line.found),
        **_dictionary(assessment),
    )


def write_table_report(table: ResultTable, path: Path, *, overwrite: bool = False) -> None:
    """Write a page that holds one table, such as that of the falls."""
    write_page("table.html", path, overwrite=overwrite, title=table.title, notes=(), summary=table)


def _matrix(title: str, confusion: Confusion) -> _Matrix:
    def in_order(labels: set[str]) -> list[str]:
        return sorted(labels, key=lambda label: (label == BACKGROUND, label))

    true = {truth for truth, _ in confusion}
    # Labels that were only predicted come last, so that the right answers stay on the diagonal.
    columns = in_order(true) + in_order({label for _, label in confusion} - true)
    rows = {row: [confusion.get((row, column), 0) for column in columns] for row in in_order(true)}
    return _Matrix(title, columns, rows)


def _mistake_table(mistakes: Sequence[Mistake], view_options: Sequence[str]) -> ResultTable:
    def row(it: Mistake) -> list[str]:
        # A whole path works from any folder, and is never taken for an option.
        file, at_s = Path(it.file).absolute(), f"{it.start_ns / NS_PER_S:.3f}"
        return [
            file.name,
            format_stamp(it.start_ns),
            f"{it.of}, {duration(it.end_ns - it.start_ns)}",
            it.truth or "(background)",
            it.label or "(missed)",
            shlex.join(["har", "view", str(file), "--at", at_s, *view_options]),
        ]

    header = ["File", "Start", "What", "Truth", "Predicted", "To see it"]
    return ResultTable("Each mistake", header, [*map(row, mistakes)])


def _mistake_count(stream: Played) -> int:
    return len(stream.truth) + len(stream.events) - 2 * len(stream.matches())


def _stream_timeline(stream: Played) -> _Timeline:
    start_ns, end_ns = stream.motion.stamps_ns[[0, -1]].tolist()
    right = len(stream.matches())
    who = f"subject {stream.motion.subject}, " if stream.motion.subject else ""
    who += f"from {format_stamp(start_ns)}, " * is_date(start_ns)
    return _Timeline(
        Path(stream.motion.name).name,
        f"{who}{duration(end_ns - start_ns)}: {right} of {len(stream.truth)} found,"
        f" {len(stream.events) - right} false",
        bars(stream.truth, start_ns, end_ns),
        bars(stream.found, start_ns, end_ns),
        [
            (tick.left, _tick_text(tick.span.start_ns))
            for tick in ticks(start_ns, end_ns, NS_PER_S, _MOST_TICKS)
            if tick.left < 95  # later ones have no room for their text
        ],
    )


def _tick_text(stamp_ns: int) -> str:
    if is_date(stamp_ns):
        return f"{local_time(stamp_ns // NS_PER_MS):%H:%M:%S}"
    return f"{stamp_ns // NS_PER_S} s"


def _clip_timeline(fold: FoldScores) -> _Timeline:
    """The fold's clips end to end, each as wide as the next."""
    answers = sorted(fold.clips.answers)
    right = sum(answer.truth == answer.label for answer in answers)
    return _Timeline(
        fold.name,
        f"{right} of {len(answers)} clips right",
        bars((Span(i, i + 1, a.truth) for i, a in enumerate(answers)), 0, len(answers)),
        bars((Span(i, i + 1, a.label) for i, a in enumerate(answers)), 0, len(answers)),
    )


def _dictionary(assessment: Assessment) -> dict[str, Any]:
    poses = assessment.model.arrays.get("poses")
    if poses is None:
        return {"postures": []}
    canvas = Canvas(poses, 84, 116)
    return {"canvas": canvas, "postures": [canvas.figure(pose) for pose in poses]}
