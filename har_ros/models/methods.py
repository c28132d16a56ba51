"""The three methods by name. Each is imported on use, so that nodes never load scikit-learn."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from har_ros.errors import ModelError

if TYPE_CHECKING:
    from har_ros.models.estimator import MotionClassifier


DEFAULT_METHOD = "fusion"
#: Each method's package, with the class in its `model` module and that in its `estimator` module.
METHODS = {
    "fusion": ("fusion", "FusionModel", "Fusion"),
    "postures": ("posture_words", "PostureModel", "PostureBag"),
    "joints": ("joint_words", "JointsModel", "JointBags"),
}


def make_estimator(method: str = DEFAULT_METHOD, **params: Any) -> MotionClassifier:
    """A new scikit-learn estimator of the named method.

    >>> from har_ros.sensors.simulated import Person, simulate
    >>> from har_ros.skeleton import split_by_person
    >>> (stream,) = split_by_person(simulate([Person(["wave", "pick_up"] * 2)], rate_hz=10))
    >>> clips = stream.clips()
    >>> make_estimator("joints", words=5).fit(clips[:2]).predict(clips[2:]).tolist()
    ['wave', 'pick_up']
    """
    if method not in METHODS:
        raise ModelError(f"there is no method '{method}'; choose from {', '.join(METHODS)}")
    package, _, name = METHODS[method]
    estimator: MotionClassifier = resolve_name(f"{__package__}.{package}.estimator:{name}")(
        **params
    )
    return estimator
