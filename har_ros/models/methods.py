"""The three methods by name. Each is imported on use, so that nodes never load scikit-learn."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from har_ros.errors import ModelError

if TYPE_CHECKING:
    from har_ros.models.estimator import MotionClassifier


class Method(NamedTuple):
    """Where a method's two classes are, as (module, name)."""

    model: tuple[str, str]
    estimator: tuple[str, str]


DEFAULT_METHOD = "fusion"
METHODS = {
    "fusion": Method(
        ("har_ros.models.fusion.model", "FusionModel"),
        ("har_ros.models.fusion.estimator", "Fusion"),
    ),
    "postures": Method(
        ("har_ros.models.posture_words.model", "PostureModel"),
        ("har_ros.models.posture_words.estimator", "PostureBag"),
    ),
    "joints": Method(
        ("har_ros.models.joint_words.model", "JointsModel"),
        ("har_ros.models.joint_words.estimator", "JointBags"),
    ),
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
    module, name = METHODS[method].estimator
    estimator: MotionClassifier = getattr(import_module(module), name)(**params)
    return estimator
