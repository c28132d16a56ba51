"""What a model made of some trials, and the figures that follow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from har_ros.evaluation.metrics import Tally, most_confused
from har_ros.evaluation.pretraining.trials import Trial
from har_ros.evaluation.streams import score_streams
from har_ros.evaluation.vocabulary import MAIN_LABELS
from har_ros.models import Model
from har_ros.recognition import Event


@dataclass(frozen=True)
class Outcomes:
    """Each trial with its events. People walk in clips of anything, which no set labels."""

    pairs: Sequence[tuple[Trial, Sequence[Event]]]

    @classmethod
    def of(cls, model: Model, trials: Sequence[Trial]) -> Outcomes:
        played = score_streams(model, (trial.motion for trial in trials)).played
        return cls([(trial, each.events) for trial, each in zip(trials, played, strict=True)])

    @classmethod
    def pooled(cls, parts: Iterable[Outcomes]) -> Outcomes:
        return cls([pair for part in parts for pair in part.pairs])

    @property
    def margin(self) -> float:
        """The share of taught clips that are exactly right, less that of the untaught named."""
        return fmean(self._exactly_right()) - fmean(map(bool, self._false_counts()))

    def figures(self) -> dict[str, str]:
        """Exactly right means the true events and no other, `walk` aside."""
        found = {}
        if right := self._exactly_right():
            found["taught_exactly_right"] = f"{fmean(right):.0%} of {len(right)}"
        if counts := self._false_counts():
            seconds = sum(t.motion.clips()[0].duration_s for t, _ in self.pairs if not t.truth)
            found["untaught_named"] = f"{fmean(map(bool, counts)):.0%} of {len(counts)}"
            found["false_an_hour"] = f"{sum(counts) / seconds * 3600:.0f}"
        return found

    def judged(self) -> Iterator[tuple[Event, bool]]:
        """Each event that can be judged, and whether its activity is in the clip."""
        for trial, events in self.pairs:
            for event in events:
                if event.label != "walk" or "walk" in trial.truth:
                    yield event, event.label in trial.truth

    def by_label(self) -> dict[str, Tally]:
        """In clips: those that hold a label, those in which it was reported, and those of both."""
        sets = [(set(trial.truth), set(_labels(trial, events))) for trial, events in self.pairs]
        return {
            label: Tally(
                sum(label in true for true, _ in sets),
                sum(label in found for _, found in sets),
                sum(label in true & found for true, found in sets),
            )
            for label in MAIN_LABELS
        }

    def confusions(self, count: int) -> list[str]:
        mistakes = Counter(
            (trial.motion.spans[0].label, label)
            for trial, events in self.pairs
            for label in sorted(set(_labels(trial, events)) - set(trial.truth))
        )
        return [
            f"{own} taken for {ours} ({n} clips)" for own, ours, n in most_confused(mistakes, count)
        ]

    def _exactly_right(self) -> list[bool]:
        return [
            _labels(trial, events) == trial.truth for trial, events in self.pairs if trial.truth
        ]

    def _false_counts(self) -> list[int]:
        return [len(_labels(trial, events)) for trial, events in self.pairs if not trial.truth]


def _labels(trial: Trial, events: Sequence[Event]) -> tuple[str, ...]:
    """A walk may stop and start again, and counts only in a clip of walking."""
    walked = "walk" in trial.truth and any(event.label == "walk" for event in events)
    return ("walk",) * walked + tuple(event.label for event in events if event.label != "walk")
