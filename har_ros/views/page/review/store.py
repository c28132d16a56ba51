"""The frames that have been read, a few seconds to a file, in a private scratch folder."""

import pickle
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import zstandard

from har_ros.skeleton import NS_PER_S, Bodies, Frame, Integers
from har_ros.views.page.scene import Sensor, figure, find_sensor, packed

CHUNK_NS = 4 * NS_PER_S
_FIELDS = [field.name for field in fields(Frame) if field.name != "bodies"]
#: Motion capture has more frames than a screen can show.
_PICTURE_NS = NS_PER_S // 40


@dataclass(frozen=True)
class Chunk:
    """The frames in one `CHUNK_NS` of the page's time, which starts at 0 and never steps back.

    Attributes:
        zero_ns: The stamp that the page's time 0 would have.
        times_ns: `(T,)`, the page's time of each frame. One that came late has that of the last.
        rows: Each frame's fields but its bodies.
        raw: The arrays of all bodies, without the orientations that can be derived.
        joints: The same bodies, levelled and `packed`.
        floors_z: The floor among those, in each frame.
    """

    zero_ns: int
    times_ns: Integers
    rows: list[tuple]
    raw: tuple[np.ndarray, ...]
    joints: Integers
    floors_z: list[float | None]
    sensor: Sensor | None

    @classmethod
    def of(
        cls,
        zero_ns: int,
        times_ns: Sequence[int],
        frames: Sequence[Frame],
        levelled: Sequence[Frame],
    ) -> "Chunk":
        raw, level = (Bodies.concatenate([it.bodies for it in each]) for each in (frames, levelled))
        stands_still = len(raw) and len({frame.sensor_pose for frame in frames}) == 1
        return cls(
            zero_ns,
            np.array(times_ns, np.int64),
            list(map(attrgetter(*_FIELDS), frames)),
            (raw.positions, raw.orientations[raw.measured], raw.measured, raw.confidence),
            packed(level.positions, level.confidence),
            [it.floor and round(-it.floor[3], 3) for it in levelled],
            find_sensor(raw.positions[-1], level.positions[-1]) if stands_still else None,
        )

    @property
    def slot(self) -> int:
        """Which chunk of the page's time this is. Where there are no frames, a slot is unused."""
        return int(self.times_ns[0] // CHUNK_NS)

    def column(self, field: str) -> list[Any]:
        at = _FIELDS.index(field)
        return [row[at] for row in self.rows]

    def frames(self) -> Iterator[Frame]:
        """As the recording gave them."""
        positions, known, measured, confidence = self.raw
        orientations = np.full((*measured.shape, 4), np.nan)
        orientations[measured] = known
        bodies, end = Bodies.from_raw(positions, orientations, confidence), 0
        for row in self.rows:
            values = dict(zip(_FIELDS, row, strict=True))
            start, end = end, end + len(values["ids"])
            yield Frame(bodies=bodies[start:end], **values)

    def pictures(self, person_names: dict[int, str]) -> list[dict[str, Any]]:
        """For the browser."""
        pictures, end, last = [], 0, -1
        sensor = self.sensor and self.sensor._asdict()
        for time_ns, ids, floor_z in zip(
            self.times_ns.tolist(), self.column("ids"), self.floors_z, strict=True
        ):
            start, end = end, end + len(ids)
            if last != (last := time_ns // _PICTURE_NS):
                names = (person_names.get(person, str(person)) for person in ids)
                people = list(map(figure, names, self.joints[start:end]))
                pictures.append(
                    {
                        "time": time_ns / NS_PER_S,
                        "people": people,
                        "floor_z": floor_z,
                        "sensor": sensor,
                    }
                )
        return pictures


class Store:
    """Chunks, numbered from 0. One process writes them while others read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, number: int, chunk: Chunk) -> None:
        scratch = self._folder / "next"
        scratch.write_bytes(zstandard.compress(pickle.dumps(chunk), 1))
        scratch.replace(self._folder / str(number))

    def get(self, number: int) -> Chunk:
        content = (self._folder / str(number)).read_bytes()
        chunk: Chunk = pickle.loads(zstandard.decompress(content))
        return chunk

    def finish(self) -> None:
        (self._folder / "end").touch()

    def follow(self) -> Iterator[Chunk]:
        """Every chunk, waiting for those that are yet to come."""
        for number in count():
            while not any((self._folder / name).exists() for name in (str(number), "end")):
                time.sleep(0.05)
            if not (self._folder / str(number)).exists():
                return
            yield self.get(number)
