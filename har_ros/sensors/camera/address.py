"""What names a camera, and how much of that may be shown."""

import os
import re
from pathlib import Path

from har_ros.errors import SensorError

#: Gives the camera where the parameter does not. Unlike a command line, others cannot read it.
CAMERA_VARIABLE = "HAR_CAMERA"
_FIRST_DEVICE = "/dev/video0"


def camera_address(given: str) -> str:
    """A device's path or a stream's address. Raises `SensorError` for what can be neither."""
    address = (given or os.environ.get(CAMERA_VARIABLE) or _FIRST_DEVICE).strip()
    if address.isdecimal():
        return f"/dev/video{address}"
    if scheme := re.match(r"(?i)(rtsps?|https?)://(?=.)", address):
        return scheme[0].lower() + address[scheme.end() :]
    if os.path.isfile(address):  # noqa: PTH113  Path's would raise, and quote a long address
        raise SensorError(f"{Path(address).name} is a file; give it as recording:=, with no source")
    if not address.startswith("/"):
        raise SensorError(
            f"the camera is {without_secrets(address)!r}; give a device such as {_FIRST_DEVICE}, "
            "or an address that starts with rtsp://, rtsps://, http:// or https://"
        )
    return address


def without_secrets(address: str) -> str:
    """The address without what may be a password: cameras take one in the path or the query too.

    >>> without_secrets("rtsp://ann:secret@hall:554/main")
    'rtsp://***@hall:554/main'
    >>> without_secrets("http://hall/video.cgi?user=ann&pwd=secret")
    'http://hall/***'
    """
    if not re.search("[@?=]", address) and not re.search(r"//[^/\[]*:\d*[^\d/]", address):
        return address
    # An @ after a / or a ? may be the end of a password, or a part of one.
    parts = re.fullmatch(r"(\w+://)([^/?#]*@)?([\w.-]+|\[[\w:]+\])(:\d+)?([/?][^@]*)?", address)
    if not parts:
        return "***"
    scheme, user, host, port, rest = parts.groups("")
    return f"{scheme}{user and '***@'}{host}{port}{'/***' if re.search('[?=]', rest) else rest}"
