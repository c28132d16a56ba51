"""Teaching KARD's activities from five examples, one from each training subject."""

import time
from statistics import fmean

from bench import Bench

from har_ros.evaluation.findings import ResultTable
from har_ros.evaluation.metrics import score_clips
from har_ros.evaluation.protocols import Fold
from har_ros.evaluation.streams import score_streams
from har_ros.models import Model, teach
from har_ros.models.shared.examples import by_label
from har_ros.skeleton import UNKNOWN, Motion


def teaching(bench: Bench) -> ResultTable | None:
    if bench.method != "fusion":
        return None  # The other methods cannot be taught.
    (fold,) = bench.folds("kard")
    labels = list(by_label(fold.train))
    trials = [_trial(bench, fold, [label]) for label in labels[:: 6 if bench.quick else 1]]
    # Every other label and one more, so that the ten are not neighbours in the alphabet.
    ten = _trial(bench, fold, [*labels[::2], labels[-1]])
    rows = []
    for title, (recall, loss, seconds) in (
        (f"Each of {len(trials)} activities in turn", map(fmean, zip(*trials, strict=True))),
        ("Ten in a row", ten),
    ):
        rows += [
            [f"{title}: recall on other people", f"{recall:.1%}"],
            [f"{title}: points lost on the old labels", f"{100 * loss:.1f}"],
            [f"{title}: time for one teaching", f"{seconds:.2f} s"],
        ]
    rows += _on_streams(bench, fold, labels)
    return ResultTable("Teaching (KARD)", ["Measure", bench.method], rows)


def _on_streams(bench: Bench, fold: Fold, labels: list[str]) -> list[list[str]]:
    """A model of half the activities is taught each of the others, and that each was nothing."""
    known, untaught = labels[::2], labels[1::2]
    base = bench.fit([clip for clip in fold.train if clip.label in known])
    tests = by_label(fold.test)

    def named(model: Model, clips: list[Motion], label: str | None = None) -> float:
        played = score_streams(model, clips).played
        return fmean(
            label in [e.label for e in p.events] if label else bool(p.events) for p in played
        )

    def kept(model: Model) -> float:
        return fmean(named(model, tests[label][::3], label) for label in known)

    shares = []
    for label in untaught[:: 4 if bench.quick else 1]:
        examples = list({clip.subject: clip for clip in fold.train if clip.label == label}.values())
        others = [clip for other in untaught if other != label for clip in tests[other][::3]]
        taught, corrected = teach(base, label, examples), teach(base, UNKNOWN, examples)
        shares.append(
            [
                *(named(taught, clips, label) for clips in (tests[label], others)),
                *(named(model, tests[label]) for model in (base, corrected)),
                kept(corrected),
            ]
        )
    titles = (
        "a taught activity gives its event",
        "an untaught one gives that event",
        "an untaught activity gives any event",
        "the same, once it was taught as nothing",
        "a known activity then still gives its event",
    )
    means = map(fmean, zip(*shares, strict=True))
    return [[f"Streams: {title}", f"{mean:.1%}"] for title, mean in zip(titles, means, strict=True)]


def _trial(bench: Bench, fold: Fold, new: list[str]) -> tuple[float, float, float]:
    """Recall on the new labels, accuracy lost on the old ones, and seconds for each teaching."""
    base = model = bench.fit([clip for clip in fold.train if clip.label not in new])
    began = time.perf_counter()
    for label in new:
        examples = {clip.subject: clip for clip in fold.train if clip.label == label}
        model = teach(model, label, list(examples.values()))
    seconds = (time.perf_counter() - began) / len(new)

    def accuracy(model: Model, on_new: bool) -> float:
        return score_clips(model, [c for c in fold.test if (c.label in new) == on_new]).accuracy

    return accuracy(model, True), accuracy(base, False) - accuracy(model, False), seconds
