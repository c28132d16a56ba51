"""The job that teaches a model from the labels, as `har teach` does."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from har_ros.errors import HarError
from har_ros.models import load_model, save_model, teach
from har_ros.recordings import ReadOptions, Recording
from har_ros.recordings.examples import examples_of
from har_ros.recordings.labels import one_spelling
from har_ros.skeleton import NS_PER_S, Frame
from har_ros.views.page.review.job import Send
from har_ros.views.page.review.store import Store
from har_ros.views.page.review.timeline import Label, Timeline

#: Levelling finds the sensor's tilt from the time before an example.
_LEAD_NS = 20 * NS_PER_S
#: These bound the memory that teaching takes.
_MOST_EXAMPLES, _LONGEST_NS = 50, 60 * NS_PER_S


class Lesson(NamedTuple):
    """One activity's examples, and the numbers of the chunks around them."""

    label: str
    examples: list[Label]
    chunks: list[int]

    @classmethod
    def of(cls, name: str, labels: list[Label], timeline: Timeline) -> "Lesson":
        own = [it for it in labels if it.label == name and it.end_ns <= timeline.end_ns]
        if not own:
            raise HarError(f"nothing that has been read is labelled {name}")
        own = own[:: -(-len(own) // _MOST_EXAMPLES)]
        own = [it._replace(end_ns=min(it.end_ns, it.start_ns + _LONGEST_NS)) for it in own]
        around = (timeline.chunks_between(it.start_ns - _LEAD_NS, it.end_ns) for it in own)
        return cls(name, own, sorted({number for numbers in around for number in numbers}))

    def frames(self, store: Store) -> Iterator[Frame]:
        for chunk in map(store.get, self.chunks):
            for time_ns, frame in zip(chunk.times_ns.tolist(), chunk.frames(), strict=True):
                who = {it.person for it in self.examples if it.start_ns <= time_ns <= it.end_ns}
                labels = tuple(self.label if who & {None, id_} else "" for id_ in frame.ids)
                yield replace(frame, labels=labels)


def new_model_path(labels: Path) -> Path:
    """`NAME.taught.npz` beside `NAME.labels.csv`, with a number if that is taken."""
    stem = labels.stem.removesuffix("labels").rstrip("._- ") or labels.parent.name
    names = (f"{stem}.taught{f'-{number}' * (number > 1)}.npz" for number in count(1))
    return next(path for name in names if not (path := labels.with_name(name)).exists())


def teach_lessons(
    _: Send,
    store: Store,
    options: ReadOptions,
    model_name: str,
    lessons: list[Lesson],
    output: Path,
) -> None:
    model = load_model(model_name)
    for lesson in lessons:
        frames = list(lesson.frames(store))
        if not any(any(frame.labels) for frame in frames):
            raise HarError(f"nobody is in view where {lesson.label} is labelled")
        recording = Recording("the recording", "review", lambda _, own=frames: iter(own), options)  # type: ignore[misc]
        label = one_spelling([lesson.label], model.labels)[lesson.label]
        try:
            model = teach(model, label, examples_of([recording], label))
        except HarError as error:
            raise HarError(f"{label}: {error}") from error
    save_model(model, output)
