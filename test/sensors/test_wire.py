import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from poses import pose

from har_ros.errors import SensorError
from har_ros.sensors import State, Status
from har_ros.sensors.network import wire
from har_ros.skeleton import MAX_BODIES, Bodies, Frame, SensorPose

POSE = SensorPose("odom", (1.0, 2.0, 3.0), (0.0, 0.0, 0.0, 1.0), stale=True)
STATUS = Status(State.TRACKING, "très bien", {"reconnects": 2}, recorded=True)


def parts(people=1):
    bodies = Bodies.concatenate([pose()] * people)
    frame = Frame(5, tuple(range(people)), bodies, "azure", "head", (0.0, 0.0, 1.0, 0.9), POSE)
    return wire.encode(wire.SenderReport(7, STATUS, frame, (1, -2)))


@pytest.mark.parametrize("people", [0, 1, MAX_BODIES])
def test_a_report_survives_the_wire(people):
    assert sum(map(len, parts(people))) < wire.MAX_REPORT_BYTES
    report = wire.decode(parts(people))
    frame = report.frame
    assert (report.sent_ns, report.status, report.echo_ns) == (7, STATUS, (1, -2))
    assert (frame.stamp_ns, frame.layout, frame.frame_id) == (5, "azure", "head")
    assert (len(frame.bodies), frame.floor, frame.sensor_pose) == (people, (0, 0, 1, 0.9), POSE)


@pytest.mark.parametrize(
    "message",
    [
        parts(MAX_BODIES + 1),
        [parts()[0], parts()[1][:-1]],
        [b"[" * 20_000, b""],
        [parts()[0].replace(b"azure", rb"\u001b[2J"), b""],
        [parts()[0].replace(b"azure", rb"\ud800"), b""],
        [parts()[0].replace(b'"sent_ns": 7', b'"sent_ns": NaN'), b""],
    ],
)
def test_a_malformed_report_is_refused(message):
    with pytest.raises(SensorError, match="malformed"):
        wire.decode(message)


def test_another_version_is_named():
    with pytest.raises(SensorError, match="update both ends"):
        wire.decode([b'{"version": 2}', b""])


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just(10**400),
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=10,
)


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.data())
def test_a_damaged_report_is_refused_or_sound(data):
    text, records = parts(2)
    header, records = json.loads(text), bytearray(records)
    section = data.draw(st.sampled_from([header, header["frame"], {"nothing": None}]))
    section[data.draw(st.sampled_from(sorted(section)))] = data.draw(JSON)
    noise, start = data.draw(st.binary(max_size=64)), data.draw(st.integers(0, len(records) - 64))
    records[start : start + len(noise)] = noise
    with suppress(SensorError):
        frame = wire.decode([json.dumps(header).encode(), bytes(records)]).frame or Frame(0)
        assert len(set(frame.ids)) == len(frame.ids) == len(frame.bodies)
        assert not np.isinf(frame.bodies.positions).any()
        assert np.isfinite(frame.bodies.orientations).all()
        assert np.isfinite(frame.floor or ()).all()
