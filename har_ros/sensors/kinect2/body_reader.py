"""The Kinect v2's body reader, through the COM declarations of the unmodified pykinect2 0.1.0.

Its `PyKinectRuntime` is not used: it no longer runs on current Python and NumPy, hides errors and
repeats the last frame for ever.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from har_ros.errors import SensorError

SLOTS, JOINTS = 6, 25
_NS_PER_TICK = 100
_E_PENDING = 0x8000000A
JOINT = np.dtype([("type", "i4"), ("position", "f4", 3), ("state", "i4")])
ORIENTATION = np.dtype([("type", "i4"), ("xyzw", "f4", 4)])


class BodyFrame(NamedTuple):
    """One body frame in the SDK's own terms: `(N, 25)` of `JOINT` and of `ORIENTATION`."""

    device_ns: int
    floor: tuple[float, float, float, float]
    ids: tuple[int, ...]
    joints: np.ndarray
    orientations: np.ndarray


@cache
def load_library() -> Any:
    """pykinect2's `PyKinectV2` module, which a plain import fails to load on 64-bit Python."""
    if sys.platform != "win32":
        raise SensorError(
            "the Kinect v2's body tracking runs only on Windows; run `har send` on the Windows PC "
            "and use source:=network here"
        )
    spec = find_spec("pykinect2") and find_spec("comtypes") and find_spec("pykinect2.PyKinectV2")
    if not spec or not spec.origin:
        raise SensorError("pykinect2 is missing; run `pip install pykinect2==0.1.0`")
    # `optimize` leaves out an assert on a structure's 32-bit size, and the version check is of
    # the comtypes that generated the file in 2015.
    code = compile(Path(spec.origin).read_bytes(), spec.origin, "exec", optimize=1)
    module = ModuleType(spec.name)
    try:
        with patch("comtypes._check_version"):
            exec(code, vars(module))
    except OSError as error:
        raise SensorError(
            f"cannot load Kinect20.dll ({error}); install the Kinect for Windows Runtime 2.0"
        ) from error
    return module


class BodyReader:
    """An open sensor. All calls come from one thread, and raise `SensorError` with the cause.

    comtypes releases a COM object when its wrapper is deleted, so nothing here calls `Release`.
    """

    def __init__(self) -> None:
        self._sdk = load_library()
        self._sensor: Any = None
        self._reader: Any = None
        with self._doing("opening the sensor"):
            self._sdk.comtypes.CoInitializeEx()
        try:
            self._open()
        except SensorError:
            self.close()
            raise

    def available(self) -> bool:
        """Whether a sensor is plugged in. Opening succeeds without one."""
        with self._doing("asking for the sensor"):
            return bool(self._sensor.IsAvailable)

    def poll(self) -> BodyFrame | None:
        """The newest frame, or None if there is no new one."""
        with self._doing("reading a frame"):
            try:
                frame = self._reader.AcquireLatestFrame()
            except self._sdk.COMError as error:
                if _unsigned(error.hresult) == _E_PENDING:
                    return None
                raise
            return self._copy(frame) if frame else None

    def close(self) -> None:
        sensor, self._sensor, self._reader = self._sensor, None, None
        with suppress(self._sdk.COMError):  # a sensor that has failed cannot be closed any further
            if sensor:
                sensor.Close()
        del sensor
        self._sdk.comtypes.CoUninitialize()

    def _open(self) -> None:
        with self._doing("opening the sensor"):
            self._sensor = ctypes.POINTER(self._sdk.IKinectSensor)()
            self._sdk.DefaultKinectSensor._GetDefaultKinectSensorProto(ctypes.byref(self._sensor))
            self._sensor.Open()
            self._reader = self._sensor.BodyFrameSource.OpenReader()

    def _copy(self, frame: Any) -> BodyFrame:
        slots = (ctypes.POINTER(self._sdk.IBody) * SLOTS)()
        try:
            frame.GetAndRefreshBodyData(SLOTS, slots)
        finally:
            # Each indexing makes a wrapper that releases: twice over-releases, and never leaks.
            bodies = [slots[slot] for slot in range(SLOTS)]
        tracked = [body for body in bodies if body and body.IsTracked]
        joints = np.zeros((len(tracked), JOINTS), JOINT)
        orientations = np.zeros((len(tracked), JOINTS), ORIENTATION)
        for row, body in enumerate(tracked):
            body.GetJoints(JOINTS, (self._sdk._Joint * JOINTS).from_buffer(joints[row]))
            body.GetJointOrientations(
                JOINTS, (self._sdk._JointOrientation * JOINTS).from_buffer(orientations[row])
            )
        plane = frame.FloorClipPlane
        return BodyFrame(
            frame.RelativeTime * _NS_PER_TICK,
            (plane.x, plane.y, plane.z, plane.w),
            tuple(body.TrackingId for body in tracked),
            joints,
            orientations,
        )

    @contextmanager
    def _doing(self, what: str) -> Iterator[None]:
        try:
            yield
        except (self._sdk.COMError, OSError, ValueError) as error:  # the last for a null pointer
            code = getattr(error, "hresult", None) or getattr(error, "winerror", None)
            text = getattr(error, "text", None) or getattr(error, "strerror", None) or error
            number = f" (HRESULT {_unsigned(code):#010x})" if code else ""
            raise SensorError(f"{what} failed: {text}{number}") from error


def _unsigned(hresult: int) -> int:
    return hresult & 0xFFFFFFFF
