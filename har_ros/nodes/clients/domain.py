"""Finds a ROS domain that nothing else on this machine is using."""

import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from har_ros.errors import HarError

#: Far from the ids that robots use, and clear of Linux's ephemeral ports. 232 has few ports.
_DOMAINS = range(215, 232)
# RTPS gives domain d the ports from 7400 + 250 d, and its first participant the eleventh of them.
_FIRST_PORT, _PORTS_EACH, _FIRST_PARTICIPANT = 7400, 250, 10


@contextmanager
def private_domain() -> Iterator[int]:
    """Yield a free domain id. Holding a port that RTPS leaves unused keeps other callers off it."""
    for domain in random.sample(_DOMAINS, len(_DOMAINS)):
        port = _FIRST_PORT + _PORTS_EACH * domain
        with socket.socket(type=socket.SOCK_DGRAM) as claim:
            try:
                claim.bind(("127.0.0.1", port + _FIRST_PARTICIPANT - 1))
                with socket.socket(type=socket.SOCK_DGRAM) as probe:
                    probe.bind(("127.0.0.1", port + _FIRST_PARTICIPANT))
            except OSError:
                continue
            yield domain
            return
    raise HarError(f"ROS domains {_DOMAINS[0]} to {_DOMAINS[-1]} are all in use on this machine")
