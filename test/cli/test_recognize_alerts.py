import json

import pytest

from har_ros.cli.main import main
from har_ros.recordings import write_recording
from har_ros.sensors.simulated import Person, simulate


@pytest.fixture
def alerts(tmp_path, capsys):
    def run(script, *options, rate_hz=10):
        path = tmp_path / "scene.csv"
        write_recording(simulate([Person(script)], rate_hz=rate_hz), path, overwrite=True)
        assert main(["recognize", str(path), "--json", *options]) == 0
        lines = map(json.loads, capsys.readouterr().out.splitlines())
        return [line for line in lines if line["kind"] != "activity"]

    return run


def test_it_takes_the_safety_nodes_settings(alerts):
    script = ("fall_backward", ("rest", 4))
    fall, on_floor = alerts(script, "--on-floor-after-s", "3")
    assert (on_floor["kind"], on_floor["incident"]) == ("on_floor", fall["incident"])
    zoned = alerts(script, "--on-floor-after-s", "3", "--rest-zones", "0 -3 6 3")
    assert [line["kind"] for line in zoned] == [line["kind"] for line in alerts(script)] == ["fall"]
    assert [line["kind"] for line in alerts([("rest", 4)], "--inactive-after-s", "3")] == [
        "inactive"
    ]


def test_it_says_why_falls_cannot_be_seen(alerts):
    (line,) = alerts([("rest", 9)], rate_hz=2)
    assert line["kind"] == "impaired"
    assert "frames a second" in line["detail"]


@pytest.mark.parametrize("option", [("--on-floor-after-s", "0"), ("--rest-zones", "1 2 3")])
def test_a_bad_setting_is_named(option, tmp_path, capsys):
    write_recording(simulate([Person()]), tmp_path / "any.csv")
    assert main(["recognize", str(tmp_path / "any.csv"), *option]) == 1
    assert option[1] in capsys.readouterr().err
