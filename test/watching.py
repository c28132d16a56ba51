"""Scenes for the safety monitor, and edits that trackers make to them."""

from dataclasses import replace
from functools import cache

import numpy as np

from har_ros.recognition.safety import SafetyMonitor, SafetySettings
from har_ros.recordings.datasets import load_dataset
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import NS_PER_S, Frame, to_ns
from har_ros.skeleton import Joint as J

LEGS = (J.LEFT_KNEE, J.RIGHT_KNEE, J.LEFT_ANKLE, J.RIGHT_ANKLE, J.LEFT_FOOT, J.RIGHT_FOOT)
public_set = cache(load_dataset)


def scene(*script, rate_hz=15, floor=False, **person):
    """One simulated person, by default with no floor plane."""
    frames = simulate([Person(script, **person)], rate_hz=rate_hz)
    return frames if floor else without_floor(frames)


def without_floor(frames):
    return [replace(frame, floor=None) for frame in frames]


def seconds(frame):
    return frame.stamp_ns / NS_PER_S


def hidden(frames, start_s, end_s=np.inf):
    """Nobody is seen from one time to another."""
    return [Frame(f.stamp_ns) if start_s <= seconds(f) < end_s else f for f in frames]


def empty_room(start_s, end_s):
    return [Frame(to_ns(time_s)) for time_s in np.arange(start_s, end_s, 0.2)]


def shifted(frame, offset):
    return replace(frame, bodies=replace(frame.bodies, positions=frame.bodies.positions + offset))


def feed(monitor, frames):
    return [alert for frame in frames for alert in monitor.push(frame)]


def alerts_of(frames, **settings):
    monitor = SafetyMonitor(SafetySettings(**settings))
    return feed(monitor, frames) + monitor.flush()


def kinds(frames, **settings):
    return [alert.kind for alert in alerts_of(frames, **settings)]
