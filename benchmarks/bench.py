"""What the accuracy benchmarks share: the sets, their splits, and models that are fitted once."""

from dataclasses import replace
from pathlib import Path

from har_ros.evaluation import protocols
from har_ros.evaluation.protocols import Fold
from har_ros.models import Model, make_estimator
from har_ros.recordings.datasets import load_dataset
from har_ros.skeleton import Bodies, Motion
from har_ros.tracking.levelling import Leveller


class Bench:
    """One run's settings, and whatever it has loaded or fitted so far."""

    def __init__(self, data: Path, method: str, quick: bool) -> None:
        self.data, self.method, self.quick = data, method, quick
        self._raw: dict[str, list[Motion]] = {}
        self._levelled: dict[str, list[Motion]] = {}
        self._models: dict[tuple[str, str], Model] = {}

    def raw(self, name: str) -> list[Motion]:
        """A set in its sensor's own axes."""
        if name not in self._raw:
            self._raw[name] = load_dataset(name, self.data)
        return self._raw[name]

    def motions(self, name: str) -> list[Motion]:
        """A set as training reads it."""
        if name not in self._levelled:
            self._levelled[name] = [levelled(motion) for motion in self.raw(name)]
        return self._levelled[name]

    def folds(self, name: str, *, raw: bool = False) -> list[Fold]:
        """Odd subjects train; CAD-60 has only four people, and leaves each out in turn."""
        protocol = protocols.new_person if name == "cad60" else protocols.odd_subjects
        return protocol(self.raw(name) if raw else self.motions(name))

    def model(self, name: str, fold: Fold) -> Model:
        """The model of one fold of a set."""
        if (name, fold.name) not in self._models:
            self._models[name, fold.name] = self.fit(fold.train)
        return self._models[name, fold.name]

    def fit(self, motions: list[Motion]) -> Model:
        return make_estimator(self.method).fit(motions).model_


def levelled(motion: Motion) -> Motion:
    """The motion as a fresh pipeline would level it."""
    leveller = Leveller()
    bodies = [leveller.level(frame).bodies for frame in motion.frames()]
    return replace(motion, bodies=Bodies.concatenate(bodies))
