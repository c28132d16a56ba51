"""What the live page is told, by a clock that the test sets."""

import json
from dataclasses import replace

import numpy as np
import pytest

from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Frame, Joint
from har_ros.skeleton import quaternions as quat
from har_ros.views.page.live.health import Report
from har_ros.views.page.live.room import Picture, Room

FRAME = simulate([Person(["wave"])], rate_hz=2)[0]
FEET, HEAD = [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE], [Joint.HEAD]


def picture(inferred=(), raw=FRAME):
    confidence = FRAME.bodies.confidence.copy()
    confidence[:, list(inferred)] = 0.5
    return Picture(raw, [1], FRAME.bodies.positions, confidence, -1.0, False)


def state(room, now_s):
    room.refresh(now_s)
    return json.loads(room.message)


@pytest.mark.parametrize(
    ("inferred", "plane", "levels", "advice"),
    [
        ([], FRAME.floor, ["good", "good"], "head to feet"),
        (FEET[:1], None, ["good", "good"], "head to feet"),
        (FEET, None, ["bad", "bad"], "Tilt the sensor down"),
        (FEET, FRAME.floor, ["doubtful", "bad"], "Tilt the sensor down"),
        (HEAD, None, ["good", "bad"], "Tilt the sensor up"),
        (HEAD + FEET, None, ["bad", "bad"], "further back"),
    ],
)
def test_it_tells_whether_the_floor_and_the_body_are_in_view(inferred, plane, levels, advice):
    room = Room("/har", 0)
    room.see_picture(0, picture(inferred, replace(FRAME, floor=plane)))
    floor, body = state(room, 0)["picture"]["checks"]
    assert [floor["level"], body["level"]] == levels
    assert advice in body["detail"]


def test_feet_that_are_lost_for_a_moment_change_nothing():
    room = Room("/har", 0)
    for tick in range(10):
        room.see_picture(tick / 10, picture(FEET * (tick == 9)))
    assert [it["level"] for it in state(room, 1)["picture"]["checks"]] == ["good", "good"]


def test_a_covered_lens_is_not_an_empty_room():
    room, none = Room("/har", 0), FRAME.bodies[:0]
    raw = Frame.blind(0, "the picture is black")
    room.see_picture(0, Picture(raw, [], none.positions, none.confidence, None, False))
    (check,) = state(room, 0)["picture"]["checks"]
    assert (check["level"], check["detail"]) == ("bad", "The picture is black.")


def test_it_gives_the_tilt_and_height_of_the_sensor():
    raised = FRAME.bodies.moved(quat.IDENTITY, np.array([0, 0, -1.2]))
    seen = raised.moved(quat.about(np.array([0.0, 1.0, 0.0]), np.radians(-25)))
    room = Room("/har", 0)
    room.see_picture(0, picture(raw=replace(FRAME, bodies=seen)))
    floor, _ = state(room, 0)["picture"]["checks"]
    assert floor["detail"] == "The sensor looks 25° down, 2.2 m above it."


def test_silent_nodes_never_look_like_a_quiet_room():
    room = Room("/har", 0)
    assert [state(room, now_s)["nodes"] for now_s in (1, 9)] == ["awaited", "absent"]
    room.see_picture(10, picture())
    room.see_alerts(10, [{"kind": "fall"}], 0)
    room.see_report(10, "safety", Report(0, "running", {}))
    room.see_report(10, "classifier", Report(2, "the model is damaged", {}))
    health = {it["node"]: (it["level"], it["detail"]) for it in state(room, 10)["health"]}
    assert health["driver"] == ("good", "Another program publishes the skeletons.")
    assert health["safety"] == ("good", "Watching for falls.")
    assert health["classifier"] == ("bad", "The model is damaged.")
    assert health["features"][0] == "bad"

    later = state(room, 20)
    assert (later["nodes"], later["picture"], later["alerts_are_current"]) == ("gone", None, False)
    assert [it["headline"] for it in later["alerts"]] == ["Fall"]
    room.see_alerts(21, [], 0)
    assert state(room, 21)["nodes"] == "running"
