"""Libraries that most users can do without. `./har` imports this before anything is installed."""

import importlib
import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec

from har_ros.errors import HarError

#: The extras that `./har` installs on first use: what needs each, and its modules' packages.
EXTRAS = {
    "camera": (
        "video and cameras",
        {"av": "av", "ai_edge_litert": "ai-edge-litert", "cv2": "opencv-python-headless"},
    ),
    "view": ("the pages of `har view`", {"aiohttp": "aiohttp"}),
}


def require_extra(name: str) -> None:
    """Make an extra importable under `./har`. Elsewhere, say how to install it if it is absent."""
    if script := os.environ.get("HAR_SCRIPT"):
        _install(script, name)
    purpose, modules = EXTRAS[name]
    if not all(map(find_spec, modules)):
        packages = " ".join(modules.values())
        raise HarError(f"{purpose} need the `{name}` extra: pip install {packages}")


@cache
def _install(script: str, name: str) -> None:
    if subprocess.call([sys.executable, script, "install", name], stdin=subprocess.DEVNULL):
        raise HarError(f"the `{name}` extra is not installed; `./har install {name}` tries again")
    importlib.invalidate_caches()
