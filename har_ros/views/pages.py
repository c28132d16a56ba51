"""What the HTML pages share: the templates, and bars along a time axis."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from har_ros import __version__
from har_ros.files import atomic_path
from har_ros.skeleton import NS_PER_S, Span
from har_ros.views.drawing import SIDE_COLOURS

#: A gap narrower than this share of a timeline cannot be seen, so the bars beside it are joined.
_FINEST = 1 / 1000
_TICK_STEPS_S = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 10800, 21600, 43200)


class Bar(NamedTuple):
    """A stretch of a timeline, in per cent of its width, and the span that it stands for."""

    left: float
    width: float
    span: Span


def bars(spans: Iterable[Span], start_ns: int, end_ns: int) -> list[Bar]:
    """Lay spans along an axis. However many there are, a label gets at most a thousand bars."""
    length_ns = max(end_ns - start_ns, 1)
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.label, span.start_ns)):
        last = joined[-1] if joined else None
        if last and last.label == span.label and span.start_ns - last.end_ns < length_ns * _FINEST:
            joined[-1] = Span(last.start_ns, max(last.end_ns, span.end_ns), span.label)
        else:
            joined.append(span)
    return [
        Bar(
            round(100 * (span.start_ns - start_ns) / length_ns, 3),
            round(100 * (span.end_ns - span.start_ns) / length_ns, 3),
            span,
        )
        for span in joined
    ]


def ticks(start: int, end: int, per_s: int, most: int, origin: int = 0) -> list[Bar]:
    """Marks at round times from `origin`, on an axis that counts `per_s` to a second."""
    least_s = (end - start) / per_s / most
    step = per_s * next((s for s in _TICK_STEPS_S if s >= least_s), round(least_s))
    times = range(start + (origin - start) % step, end, step)
    return bars((Span(at, at, "") for at in times), start, end)


def hues(labels: Iterable[str]) -> dict[str, int]:
    """A hue for each label. Steps of the golden angle keep any number of them far apart."""
    return {label: round(205 + 137.5 * i) % 360 for i, label in enumerate(sorted(set(labels)))}


def duration(span_ns: float) -> str:
    """A length of time as people say it, such as `4.2 s` or `1 h 05 min`."""
    seconds = span_ns / NS_PER_S
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest:02d} s"
    return f"{minutes // 60} h {minutes % 60:02d} min"


def write_page(template: str, path: Path, *, overwrite: bool, **values: Any) -> None:
    """Fill a template, with every value escaped, and write it whole or not at all."""
    environment = Environment(
        loader=PackageLoader("har_ros.views"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(version=__version__, side_colours=SIDE_COLOURS)
    with atomic_path(path, overwrite=overwrite) as scratch:
        page = environment.get_template(template).stream(values)
        page.dump(str(scratch), encoding="utf-8", errors="replace")
