"""Every command, option and Python name that the first release's manual shows still works."""

import re
import shlex
import shutil
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from har_ros.cli.main import main
from har_ros.models import make_estimator
from har_ros.recordings import write_recording
from har_ros.sensors.simulated import Person, simulate

MANUAL = Path(__file__).with_name("manual.md").read_text()
SNIPPETS = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


def small_estimator(method, **parameters):
    return make_estimator(method, **{"n_components": 24} if method == "fusion" else parameters)


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """A folder with the files that the manual's Python opens."""
    folder = tmp_path_factory.mktemp("manual")

    def write(name, *script, seed=0):
        frames = simulate([Person(script, pause_s=0.5)], rate_hz=10, seed=seed)
        (folder / name).parent.mkdir(exist_ok=True)
        write_recording((replace(frame, subjects=(str(seed),)) for frame in frames), folder / name)

    for seed in (1, 2):
        write(f"recordings/{seed}.csv", "wave", "pick_up", seed=seed)
        write(f"squats/{seed}.csv", "squat", seed=seed)
    for name in ("clip.csv", "kitchen.csv", "tuesday.csv"):
        write(name, "wave")
    shutil.make_archive(folder / "utkinect", "zip", folder / "recordings")
    return folder


@pytest.mark.parametrize("line", re.findall(r"^har (.*)", MANUAL, re.MULTILINE))
def test_a_command_takes_its_arguments(line, monkeypatch):
    arguments, runs = shlex.split(line), []
    monkeypatch.setattr(f"har_ros.cli.{arguments[0]}.run", runs.append)
    assert main(arguments) == 0
    assert len(runs) == 1


@pytest.mark.parametrize("snippet", SNIPPETS, ids=lambda snippet: snippet.split()[1])
def test_the_python_runs(snippet, recordings, monkeypatch, capsys):
    if "har_ros.msg" in snippet:
        pytest.importorskip("rclpy", reason="needs ROS: run ./har test")
    monkeypatch.chdir(recordings)
    monkeypatch.setattr("har_ros.models.make_estimator", small_estimator)
    exec(snippet, {})
    assert bool(capsys.readouterr().out) == ("print(" in snippet)
    assert all(Path(name).exists() for name in re.findall(r"\w+\.npz", snippet))


@pytest.mark.parametrize("module", ["har_ros.evaluation.shipped", "har_ros.nodes.pipeline"])
def test_a_module_is_still_a_program(module):
    assert '__name__ == "__main__"' in Path(find_spec(module).origin).read_text()


@pytest.mark.parametrize(
    ("method", "names"),
    [
        ("postures", "words angles orientations softness trees crops"),
        ("joints", "words coordinates heading limbs bag_share C copies crops"),
    ],
)
def test_an_estimator_keeps_its_parameters(method, names):
    shown = {*names.split(), "mirror", "window_s", "calibrate", "seed"}
    assert shown <= make_estimator(method).get_params().keys()
