import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from poses import pose
from recorded import read, save, table
from trackers import as_reported

from har_ros.errors import RecordingError
from har_ros.recordings import open_recordings
from har_ros.skeleton.layouts import AZURE, KINECT_V2

BODY = pose(left_wrist=(2.8, -0.5, 0.7))
BIG_ID = 72057594037930001


def joints(layout):
    positions, quaternions = (values[0].tolist() for values in as_reported(layout, BODY)[:2])
    return list(zip(positions, quaternions, strict=True))


def ntu(people):
    body = [
        " ".join(map(str, [*position, 1, 2, 3, 4, w, x, y, z, 2]))
        for position, (x, y, z, w) in joints(KINECT_V2)
    ]
    lines = [len(people)]
    for ids in people:
        lines.append(len(ids))
        for person in ids:
            lines += [f"{person} 0 1 1 1 1 0 0.02 -0.1 2", 25, *body]
    return "".join(f"{line}\r\n" for line in lines)


def azure(people):
    positions, quaternions = zip(*joints(AZURE), strict=True)
    body = {"joint_positions": positions, "joint_orientations": quaternions}
    frames = [
        {"timestamp_usec": 33333 * row, "bodies": [{"body_id": person, **body} for person in ids]}
        for row, ids in enumerate(people)
    ]
    return json.dumps({"bone_list": [["PELVIS", "SPINE_NAVEL"]], "frames": frames}, indent=1)


def kinectron_body(person, layout=KINECT_V2):
    order = "WXYZ" if layout is AZURE else "XYZW"
    keys = ["cameraX", "cameraY", "cameraZ", *(f"orientation{axis}" for axis in order)]
    listed = [dict(zip(keys, [*p, *q], strict=True)) for p, q in joints(layout)]
    if layout is AZURE:
        return {"id": person, "skeleton": {"joints": listed}}
    return {"bodyIndex": 0, "tracked": True, "trackingId": str(person), "joints": listed}


def kinectron(people, layout=KINECT_V2):
    nobody = [{"bodyIndex": 5, "tracked": False}]
    return json.dumps(
        [
            {"bodies": nobody + [kinectron_body(n, layout) for n in ids], "record_timestamp": time}
            for time, ids in zip(range(0, 1000, 33), people, strict=False)
        ]
    )


def azure_kinectron(people):
    return kinectron(people, AZURE)


def frames_of(folder, text, name="clip"):
    (folder / name).write_bytes(text.encode())
    return read(folder / name)


@pytest.mark.parametrize("write", [ntu, azure, kinectron, azure_kinectron])
@settings(max_examples=10, deadline=None)
@given(st.lists(st.sets(st.integers(0, 2**64 - 1), max_size=3).map(tuple), max_size=4))
def test_whoever_comes_and_goes_is_read_as_written(tmp_path_factory, write, people):
    people = [*people, (BIG_ID,)]
    frames = frames_of(tmp_path_factory.mktemp("any"), write(people))
    assert [frame.ids for frame in frames] == people
    assert [round(frame.stamp_ns * 30e-9) for frame in frames] == list(range(len(people)))
    bodies = frames[-1].bodies
    np.testing.assert_allclose(bodies.positions, BODY.positions, atol=1e-6)
    assert bodies.measured[0, 3:15].sum() >= 10
    np.testing.assert_allclose(np.abs((bodies.orientations * BODY.orientations).sum(-1)), 1, 1e-5)


@pytest.mark.parametrize("wrap", [list, lambda e: {"skeleton": e}, lambda e: dict(enumerate(e))])
def test_kinectrons_single_bodies_are_joined_into_frames(tmp_path, wrap):
    saved = [(1, 0), (2, 1), (1, 33), (2, 33), (2, 66), (2, 67)]
    entries = [kinectron_body(person) | {"record_timestamp": time} for person, time in saved]
    frames = frames_of(tmp_path, json.dumps(wrap(entries)))
    assert [frame.ids for frame in frames] == [(1, 2), (1, 2), (2,), (2,)]


def test_kinectrons_floor_is_kept(tmp_path):
    entries = json.loads(kinectron([(1,)]))
    entries[0]["floorClipPlane"] = {"x": 0, "y": 1, "z": 0, "w": 0.8}
    assert frames_of(tmp_path, json.dumps(entries))[0].floor == (0, 0, 1, 0.8)


def test_a_folder_gives_its_recordings_and_not_its_other_json(tmp_path):
    for name, write in {"a.skeleton": ntu, "b.json": azure, "c.json": kinectron}.items():
        (tmp_path / name).write_bytes(write([(1,)]).encode())
    (tmp_path / "settings.json").write_text('{"fps": 30}')
    kinds = [recording.kind for recording in open_recordings(tmp_path)]
    assert kinds == ["NTU RGB+D skeleton", "Azure Kinect JSON", "Kinectron JSON"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ntu([(1,), (1,)]).replace("2", "3", 1), "cut short"),
        (ntu([(1,), (1,)]).replace("2", "1", 1), "goes on after the 1 frames"),
        (ntu([range(17)]), "the limit is 16"),
        (ntu([(1, 1)]), "the same id"),
        (azure([range(17)]), "over 16 bodies"),
        (azure([(1,)])[:-40], "cannot be read as Azure Kinect JSON"),
        (azure([]), "no frames"),
        (kinectron([(1,)]).replace("record_timestamp", "other"), "lacks 'record_timestamp'"),
        ('[{"bodyIndex":' + "[" * 100_000, "cannot be read as Kinectron JSON"),
    ],
    ids=range(9),
)
def test_a_faulty_file_is_refused_with_its_fault(tmp_path, text, message):
    with pytest.raises(RecordingError, match=message):
        frames_of(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "content", "looks"),
    [
        ("a.json", b'{"people": []}', "JSON that starts with"),
        ("a.xml", b"<?xml version='1.0'?>", "XML"),
        ("a.md", b"My notes", "text that starts with 'My notes'"),
        ("a.xlsx", b"PK\5\6" + bytes(18), "a spreadsheet"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", r"binary data \(image/png"),
        ("a.csv.gz", b"\x1f\x8b\x08\0\0", "a file packed with gzip"),
        ("a.dat", b"", "an empty file"),
    ],
)
def test_any_other_file_is_described(tmp_path, name, content, looks):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RecordingError, match=f"looks like {looks}.*reads tables.*BVH"):
        read(tmp_path / name)


def test_a_table_is_read_under_any_extension(tmp_path):
    assert len(read(save(tmp_path / "log.dat", table()))) == 12
