"""Where the package's files that are not Python live, and the nodes' own."""

from pathlib import Path

PACKAGE = Path(__file__).parent

# Holds msg/, srv/ and config/. Installs carry a copy; a checkout has them beside the package.
SHARE = PACKAGE / "share" if (PACKAGE / "share").is_dir() else PACKAGE.parent

#: The nodes keep their files in a folder each under this one.
DEFAULT_STATE_DIR = "~/.ros/har_ros"
