"""Each node's report, in plain words."""

from collections.abc import Mapping
from typing import NamedTuple

from har_ros.views.page.live.framing import BAD, DOUBTFUL, GOOD, UNKNOWN, Check

#: What each node is to a user, what it does while all is well, and what its absence means.
_NODES = {
    "driver": ("Sensor", "{frame_rate_hz} frames a second ({source}).", "No frames arrive."),
    "features": ("Body tracking", "Following people.", "No activities are recognised."),
    "classifier": ("Activities", "Recognising with {model}.", "No activities are recognised."),
    "safety": ("Fall alerts", "Watching for falls.", "A fall would raise no alert."),
    "care": ("Carers and journal", "{summary}.", "No carer is told of an alert."),
}


class Report(NamedTuple):
    """A node's status in /diagnostics. `level` is 0 if all is well, 1 for a warning, or more."""

    level: int
    summary: str
    values: dict[str, str]


def health(reports: Mapping[str, Report], *, has_frames: bool) -> dict[str, Check]:
    """A check for each node. Those that `reports` lacks are silent."""
    return {name: _check(name, reports.get(name), has_frames) for name in _NODES}


def _check(name: str, report: Report | None, has_frames: bool) -> Check:
    title, usual, without = _NODES[name]
    if name == "driver" and has_frames and (not report or report.values.get("source") == "topic"):
        return Check(GOOD, title, "Another program publishes the skeletons.")
    if not report:
        return Check(UNKNOWN if name == "care" else BAD, title, f"Not running. {without}")
    if report.summary == "inactive":
        return Check(BAD, title, f"Not activated. {without}")
    summary = (report.summary[:1].upper() + report.summary[1:]).rstrip(".")
    if report.level:
        return Check(DOUBTFUL if report.level == 1 else BAD, title, f"{summary}.")
    if summary.startswith("Nobody is told"):
        return Check(UNKNOWN, title, f"{summary}.")
    if name == "driver" and not has_frames:
        return Check(DOUBTFUL, title, without)
    values = {key: report.values.get(key, "?") for key in ("frame_rate_hz", "source", "model")}
    values["frame_rate_hz"] = values["frame_rate_hz"].partition(".")[0]
    return Check(GOOD, title, usual.format(summary=summary, **values))
