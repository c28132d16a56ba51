"""Putting a side file's labels on frames, and refusing rows that cannot be meant for them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File
from har_ros.recordings.labels.reading import read_rows
from har_ros.recordings.labels.rows import LabelRow, with_parts
from har_ros.recordings.notices import warn_once
from har_ros.skeleton import NS_PER_S, Frame, format_stamp, is_date

#: People round times, so a row may reach this far past either end of the recording.
_SLACK_NS, _SLACK_FRAMES = NS_PER_S, 30


def with_side_labels(
    frames: Iterable[Frame],
    file: File,
    unit_ns: int,
    person_names: dict[int, str],
    *,
    check: bool = True,
) -> Iterator[Frame]:
    """The frames with a side file's labels. People named by text are added to `person_names`.

    Args:
        check: False to read rows that reach outside the recording, with a warning.
    """
    rows, counts_frames = read_rows(file, unit_ns, person_names)
    if not rows:
        yield from frames
        return
    rows_of: dict[int | None, list[LabelRow]] = {}
    for row in rows:
        rows_of.setdefault(row.part, []).append(row)
    are_dates = any(is_date(row.end) or row.part for row in rows)
    zero_ns = None
    waiting: list[LabelRow] = []
    current: list[LabelRow] = []
    extents: dict[int | None, tuple[int, int]] = {}
    last_part, has_matched = 0, False
    for number, (part, frame) in enumerate(with_parts(frames)):
        if zero_ns is None:
            zero_ns = frame.stamp_ns if is_date(frame.stamp_ns) and not are_dates else 0
        if part != last_part:
            waiting = rows_of.get(None, []) + rows_of.get(part, [])
            waiting.sort(key=lambda row: (-row.start, row.end))
            last_part, current = part, []
        now = number if counts_frames else frame.stamp_ns - zero_ns
        for key in (None, part):
            first, last = extents.get(key, (now, now))
            extents[key] = min(first, now), max(last, now)
        while waiting and waiting[-1].start <= now:
            current.append(waiting.pop())
        current = [row for row in current if row.end >= now]
        labels, subjects = [""] * len(frame.ids), list(frame.subjects or [""] * len(frame.ids))
        for row in current:  # of two rows, the later start wins
            for body, person in enumerate(frame.ids):
                if row.person in (None, person):
                    has_matched = True
                    labels[body] = row.label or labels[body]
                    subjects[body] = row.subject or subjects[body]
        yield replace(frame, labels=tuple(labels), subjects=tuple(subjects))
    problems = (_outside(row, extents.get(row.part), counts_frames) for row in rows)
    if problem := next(filter(None, problems), None):
        if check:
            raise RecordingError(f"{file}, {problem}")
        warn_once(f"{file}, {problem}")
    if not has_matched:
        raise RecordingError(
            f"no row of {file} meets anyone in the recording; check its times and its person "
            "column against what `har info` shows"
        )


def _outside(row: LabelRow, extent: tuple[int, int] | None, counts_frames: bool) -> str | None:
    """What is wrong with a row that reaches outside the recording."""
    if extent is None:
        return (
            f"line {row.line}: the recording has no {f'part {row.part}' if row.part else 'frames'}"
        )
    first, last = extent
    slack = _SLACK_FRAMES if counts_frames else _SLACK_NS
    # In any wrong unit an end lies many times too far. 9999 is how people write "to the end".
    is_open = row.end <= 2 * last - first or re.fullmatch("9{3,}0{6,9}", str(row.end))
    if first - slack <= row.start and (row.end <= last + slack or (row.start <= last and is_open)):
        return None

    def show(value: int) -> str:
        if is_date(value):
            return format_stamp(value)
        return f"frame {value}" if counts_frames else f"{round(value / NS_PER_S, 3):.15g} s"

    if row.start < first - slack:
        fault = f"starts at {show(row.start)}, before"
        advice = f"if its times count from the first frame, add {show(first)} to them"
    else:
        fault = f"ends at {show(row.end)}, after"
        advice = "shorten it, or name its unit in the header: `start (frames)` or `start (ms)`"
    if is_date(first):
        advice = "a date is in UTC unless it gives an offset, as in 14:30:00+02:00"
    problem = (
        f"line {row.line}: the row {fault} the recording, which runs from {show(first)} to "
        f"{show(last)}"
    )
    return problem if counts_frames else f"{problem}; {advice}"
