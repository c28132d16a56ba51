"""Teaching KARD's activities from five examples, one from each training subject."""

import time
from statistics import fmean

from bench import Bench

from har_ros.evaluation.findings import ResultTable
from har_ros.evaluation.metrics import score_clips
from har_ros.evaluation.protocols import Fold
from har_ros.models import Model, teach
from har_ros.models.shared.examples import by_label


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
    return ResultTable("Teaching (KARD)", ["Measure", bench.method], rows)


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
