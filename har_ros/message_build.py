"""Builds the messages with ROS's own generators where colcon has not, once, into a cache.

`./har` imports this before anything is installed, so it uses the standard library alone.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from har_ros.errors import HarError
from har_ros.resources import PACKAGE, SHARE, cache_folder

_PYTHON_FOLDER = "lib/python"


def require_ros() -> None:
    """Make `rclpy` and `har_ros.msg` importable, which may restart this process."""
    environment = ros_environment()
    if environment != os.environ:
        # The loader reads LD_LIBRARY_PATH only when a process starts.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)


def ros_environment() -> dict[str, str]:
    """The environment variables under which this Python finds ROS and the current messages."""
    rclpy = find_spec("rclpy")
    if rclpy is None:
        raise HarError(
            "this command needs ROS 2: source your distribution's setup.bash, or on Linux x86_64 "
            "install har_ros with its `ros` extra (pip install '.[ros]' in a clone)"
        )
    if (PACKAGE / "msg").is_dir():  # colcon has generated them into the package
        return dict(os.environ)
    prefix = cache_folder() / f"messages-{_fingerprint(str(rclpy.origin))}"
    if not (prefix / "complete").exists():
        with locked(cache_folder() / "messages.lock"):
            if not (prefix / "complete").exists():
                _build(prefix)
    if str(prefix) in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep):
        return dict(os.environ)
    return _prepended(
        AMENT_PREFIX_PATH=[prefix, sys.prefix],
        LD_LIBRARY_PATH=[prefix / "lib"],
        PYTHONPATH=[PACKAGE.parent, prefix / _PYTHON_FOLDER],
    )


def missing_build_tools() -> list[str]:
    """What the build needs and pip cannot bring, each with its Debian package."""
    missing = []
    if not shutil.which(os.environ.get("CXX", "c++").split()[0]):
        missing.append("a C++ compiler (apt install g++)")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        missing.append("Python's headers (apt install python3-dev)")
    return missing


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other processes out of the block. The lock ends with its process, however that ends."""
    import fcntl

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("har: waiting for another har to finish setting up", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _interface_files() -> list[Path]:
    return [SHARE / "CMakeLists.txt", *sorted([*SHARE.glob("msg/*.msg"), *SHARE.glob("srv/*.srv")])]


def _fingerprint(rclpy_path: str) -> str:
    """Names a build, so that changed messages get a new folder and running nodes keep theirs."""
    digest = hashlib.sha256(f"{SHARE} {sys.prefix} {sys.version} {rclpy_path}".encode())
    for path in _interface_files():
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:12]


def _prepended(**paths: list[Path | str]) -> dict[str, str]:
    environment = dict(os.environ)
    for name, first in paths.items():
        environment[name] = os.pathsep.join(filter(None, [*map(str, first), os.environ.get(name)]))
    return environment


def _build(prefix: Path) -> None:
    environment = _prepended(
        PATH=[sysconfig.get_path("scripts")],
        AMENT_PREFIX_PATH=[sys.prefix],
        CMAKE_PREFIX_PATH=[sys.prefix, *os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)],
    )
    missing = missing_build_tools() + [
        f"{tool} (pip install {tool})"
        for tool in ("cmake", "ninja")
        if not shutil.which(tool, path=environment["PATH"])
    ]
    if missing:
        raise HarError(f"building the ROS messages needs {' and '.join(missing)}")

    print(f"har: building the ROS messages, once, into {prefix}", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted build left
    # From a copy, because CMake refuses an environment that lies inside the source folder.
    source, build, log = prefix / "source", prefix / "build", prefix / "build.log"
    for path in [SHARE / "package.xml", *_interface_files()]:
        copy = source / path.relative_to(SHARE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    options = {
        "CMAKE_INSTALL_PREFIX": prefix,
        "PYTHON_INSTALL_DIR": _PYTHON_FOLDER,
        "Python3_EXECUTABLE": sys.executable,
        "BUILD_TESTING": "OFF",
        "INSTALL_SOURCES": "OFF",
    }
    configure = ["-G", "Ninja", "-S", str(source), "-B", str(build)]
    _cmake([*configure, *(f"-D{k}={v}" for k, v in options.items())], environment, log)
    _cmake(["--build", str(build), "--target", "install"], environment, log)
    # Each file by itself, because `ros2 launch` does not look into a linked folder.
    for path in [*SHARE.glob("config/*"), *SHARE.glob("launch/*.py")]:
        link = prefix / "share" / "har_ros" / path.relative_to(SHARE)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(path)
    shutil.rmtree(build)
    (prefix / "complete").touch()


def _cmake(arguments: list[str], environment: dict[str, str], log: Path) -> None:
    """Run CMake with its output in `log`, and show how far the compiler is."""
    with (
        log.open("ab", buffering=0) as kept,
        subprocess.Popen(
            ["cmake", *arguments],
            env=environment | {"NINJA_STATUS": "[%p] "},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as cmake,
    ):
        for line in cmake.stdout or ():
            kept.write(line)
            if line[4:6] == b"%]" and sys.stderr.isatty():
                print(line[:6].decode(), end="\r", file=sys.stderr, flush=True)
    if cmake.returncode:
        raise HarError(f"building the ROS messages failed; the reason is at the end of {log}")
