"""Takes examples of an activity from `skeletons`, each after a countdown."""

import time
from contextlib import suppress
from dataclasses import replace

from har_ros.errors import HarError, RecordingError
from har_ros.msg import SkeletonFrame
from har_ros.skeleton import Frame
from har_ros.skeleton.messages import SkeletonMessages

_LONGEST_CAPTURE_S = 600


class LiveExamples:
    """Starts when it is made. Give it every message for `duration_s`, then ask for `examples`."""

    def __init__(self, label: str, count: int, countdown_s: float, example_s: float) -> None:
        self._period_s, self._countdown_s = countdown_s + example_s, countdown_s
        self.duration_s = count * self._period_s
        if not (countdown_s >= 0 < example_s and 0 < self.duration_s <= _LONGEST_CAPTURE_S):
            raise HarError(
                f"give a count and times above zero that come to at most {_LONGEST_CAPTURE_S} s"
            )
        self._label, self._skeletons = label, SkeletonMessages()
        self._examples: list[list[Frame]] = [[] for _ in range(count)]
        self._started = time.monotonic()

    def cue(self) -> tuple[int, float]:
        """Which example it is at, from 0, and the seconds until that starts; negative during it."""
        number, into_s = divmod(time.monotonic() - self._started, self._period_s)
        return int(number), self._countdown_s - into_s

    def keep(self, message: SkeletonFrame) -> None:
        number, wait_s = self.cue()
        if number < len(self._examples) and wait_s <= 0:
            with suppress(RecordingError):  # which the nodes report
                frame = self._skeletons.frame(message)
                labels = (self._label,) * len(frame.ids)
                self._examples[number].append(replace(frame, labels=labels))

    def examples(self) -> list[list[Frame]]:
        """The labelled frames of each example. Raises `HarError` unless each shows one person."""
        for number, frames in enumerate(self._examples, 1):
            people = len({person for frame in frames for person in frame.ids})
            if people != 1:
                raise HarError(f"live example {number} showed {people} people, not one")
        return self._examples
