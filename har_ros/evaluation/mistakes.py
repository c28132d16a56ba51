"""Each thing that a model got wrong, and where it is."""

from typing import NamedTuple

from har_ros.evaluation.metrics import ClipScores
from har_ros.evaluation.streams import BACKGROUND, Played, StreamScores, overlap


class Mistake(NamedTuple):
    """A `clip` that was taken for another label, or an `event` that is wrong, false or missed.

    Attributes:
        truth, label: What happened and what was reported; `BACKGROUND` for nothing.
    """

    file: str
    start_ns: int
    end_ns: int
    of: str
    truth: str
    label: str


def list_mistakes(clips: ClipScores, streams: StreamScores) -> list[Mistake]:
    """By file and time. One that is made in several folds is listed once."""
    of_clips = (
        Mistake(answer.file, answer.start_ns, answer.end_ns, "clip", answer.truth, answer.label)
        for answer in clips.answers
        if answer.truth != answer.label
    )
    return sorted({*of_clips, *(it for stream in streams.played for it in _of_stream(stream))})


def _of_stream(stream: Played) -> list[Mistake]:
    """A missed span and the false event that overlaps it most are one mistake."""
    matches, name = stream.matches(), stream.motion.name
    right = {event for _, event in matches}
    false = [s for s, event in zip(stream.found, stream.events, strict=True) if event not in right]
    found, mistakes = {span for span, _ in matches}, []
    for span in (span for span in stream.truth if span not in found):
        nearest = max(false, key=lambda other: overlap(span, other), default=None)
        label = BACKGROUND
        if nearest and overlap(span, nearest) > 0:
            false.remove(nearest)
            label = nearest.label
        mistakes.append(Mistake(name, span.start_ns, span.end_ns, "event", span.label, label))
    return mistakes + [
        Mistake(name, span.start_ns, span.end_ns, "event", BACKGROUND, span.label) for span in false
    ]
