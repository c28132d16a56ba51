"""All the nodes in one process."""

import sys
from collections.abc import Sequence

from har_ros.nodes import process
from har_ros.nodes.care import CareNode
from har_ros.nodes.classifier import ClassifierNode
from har_ros.nodes.driver import DriverNode
from har_ros.nodes.features import FeaturesNode
from har_ros.nodes.node import HarNode
from har_ros.nodes.safety import SafetyNode
from har_ros.sensors.sources import SOURCES, ReplayedSource


def _protect_alerts(nodes: Sequence[HarNode]) -> None:
    """With a live source, let no other node end the process that `safety` runs in."""
    driver = nodes[-1]
    if isinstance(SOURCES.get(str(driver.value("source"))), ReplayedSource):
        for node in nodes:
            node.stops_on_error = True
        return
    for node in nodes:
        node.retries = not isinstance(node, SafetyNode | DriverNode)

    def restart_driver(code: int) -> None:
        # A source that cannot be opened at first is a mistake in the command; later it is not.
        driver.retries = True
        driver.soon(driver.restart)

    driver.finish = restart_driver


def main(argv: Sequence[str] | None = None) -> int:
    # The driver starts last and stops first.
    return process.run(
        [ClassifierNode, SafetyNode, FeaturesNode, CareNode, DriverNode], argv, _protect_alerts
    )


if __name__ == "__main__":
    sys.exit(main())
