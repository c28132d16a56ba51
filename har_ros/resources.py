"""Where the package's files that are not Python live, and the nodes' own."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent

# Holds msg/, srv/ and config/. Installs carry a copy; a checkout has them beside the package.
SHARE = PACKAGE / "share" if (PACKAGE / "share").is_dir() else PACKAGE.parent

#: The nodes keep their files in a folder each under this one.
DEFAULT_STATE_DIR = "~/.ros/har_ros"


def cache_folder() -> Path:
    """Where what is built or downloaded once is kept."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.environ.get("HAR_CACHE") or f"{user_cache}/har_ros").expanduser().absolute()
