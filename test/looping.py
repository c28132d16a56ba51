"""A short scene as an endless stream."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from har_ros.skeleton import Frame


def endless(frames: Sequence[Frame], *, new_ids: bool = False) -> Iterator[Frame]:
    """Repeat a scene for ever with rising stamps; with `new_ids`, as other people on each lap."""
    span_ns = frames[-1].stamp_ns - frames[0].stamp_ns
    lap_ns = span_ns + span_ns // (len(frames) - 1)
    id_step = max(max(frame.ids, default=0) for frame in frames) + 1 if new_ids else 0
    for lap in count():
        for frame in frames:
            ids = tuple(person + lap * id_step for person in frame.ids)
            yield replace(frame, stamp_ns=frame.stamp_ns + lap * lap_ns, ids=ids)
