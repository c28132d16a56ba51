"""The examples in the package's docstrings."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Found by their text: some modules can be imported only with ROS, or only on Windows.
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("har_ros/**/*.py"))
    if b">>> " in path.read_bytes()
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_give_what_they_show(name, tmp_path, monkeypatch):
    if name.startswith("har_ros.nodes"):
        pytest.importorskip("rclpy", reason="needs ROS: run ./har test")
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.testmod(import_module(name), verbose=False, optionflags=flags)
    assert attempted, "doctest does not find the example"
    assert not failed, "the differences are in the captured output"
