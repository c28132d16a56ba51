"""Seeded properties: what is written is read back, and damage gives frames or one clear error."""

import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recorded import HEADER, assert_same_frames, busy_frames, read, save, table, waving

from har_ros.errors import RecordingError
from har_ros.recordings import NAMED_AXES, ReadOptions, write_recording
from har_ros.recordings.tables.cells import MAX_STAMP_NS, format_time, parse_time
from har_ros.skeleton import NS_PER_S, Bodies, Frame

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=30)
FORMATS = pytest.mark.parametrize("name", ["clip.csv", "clip.mcap", "clip.db3"])
TEXTS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=8)


@st.composite
def recordings(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    stamp_ns = draw(st.integers(-(10**12), 2 * 10**18))
    frames = []
    for pose in waving(draw(st.integers(1, 5))):
        stamp_ns += draw(st.integers(-2 * NS_PER_S, 2 * NS_PER_S).filter(bool))
        ids = draw(st.lists(st.integers(0, 2**64 - 1), unique=True, max_size=3))
        points = pose + random.normal(0, 0.02, (len(ids), 20, 3))
        points[:, 1:][random.random((len(ids), 19)) < 0.2] = np.nan
        turns = random.normal(size=(len(ids), 20, 4)) * (random.random((len(ids), 20, 1)) < 0.5)
        bodies = Bodies.from_raw(points, turns, random.random((len(ids), 20)))
        labels, subjects = (tuple(draw(TEXTS).strip() for _ in ids) for _ in range(2))
        frames.append(Frame(stamp_ns, tuple(ids), bodies, labels=labels, subjects=subjects))
    return frames


@SEEDED
@given(st.integers(-MAX_STAMP_NS, MAX_STAMP_NS))
def test_every_stamp_survives_as_text(stamp_ns):
    assert parse_time(format_time(stamp_ns), NS_PER_S) == stamp_ns


@FORMATS
@SEEDED
@given(frames=recordings())
def test_any_recording_is_read_back(name, frames):
    with tempfile.TemporaryDirectory() as folder:
        write_recording(frames, Path(folder, name))
        assert_same_frames(read(Path(folder, name), check=False), frames)


@SEEDED
@given(
    pattern=st.sampled_from(["{}_{}", "joint {} ({})", "{1}.{0}", "Body_{}_Position_{} [{unit}]"]),
    case=st.sampled_from([str, str.upper, str.title]),
    scale=st.sampled_from([("m", 1), ("cm", 100), ("mm", 1000)]),
    axes=st.sampled_from(list(NAMED_AXES)),
    per_second=st.sampled_from([1, 10**3, 10**6, 10**7, 10**9]),
    order=st.permutations(range(len(HEADER))),
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_any_spelling_gives_the_frames_of_a_clean_table(
    pattern, case, scale, axes, per_second, order, delimiter, encoding
):
    unit, per_metre = scale
    poses = waving() @ ReadOptions(axes=axes).to_ros_axes() * per_metre
    _, *rows = table(poses=poses, time=[row * per_second / 25 for row in range(12)])
    joints = (pattern.format(*name.rsplit("_", 1), unit=unit) for name in HEADER[1:])
    rows = [[row[at] for at in order] for row in [[*map(case, ("time", *joints))], *rows]]
    with tempfile.TemporaryDirectory() as folder:
        saved = save(Path(folder, "saved.csv"), rows, encoding, delimiter=delimiter)
        assert_same_frames(read(saved), read(save(Path(folder, "clean.csv"), table())))


@cache
def sound_bytes(name):
    with tempfile.TemporaryDirectory() as folder:
        write_recording(busy_frames(), Path(folder, name))
        return Path(folder, name).read_bytes()


@FORMATS
@settings(SEEDED, max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9), st.binary(max_size=9)), min_size=1)
)
def test_a_damaged_file_gives_sound_frames_or_a_recording_error(name, edits):
    content = bytearray(sound_bytes(name))
    for per_mille, length, replacement in edits:
        start = len(content) * per_mille // 1000
        content[start : start + length] = replacement
    with tempfile.TemporaryDirectory() as folder, suppress(RecordingError):
        Path(folder, name).write_bytes(content)
        for frame in read(Path(folder, name)):
            assert len(set(frame.ids)) == len(frame.bodies)
            assert frame.bodies.present.all()
            assert not np.isinf(frame.bodies.positions).any()
            assert np.isfinite(frame.bodies.orientations).all()
