"""All the nodes in one process."""

import sys
from collections.abc import Sequence

from har_ros.nodes import process
from har_ros.nodes.care import CareNode
from har_ros.nodes.classifier import ClassifierNode
from har_ros.nodes.driver import DriverNode
from har_ros.nodes.features import FeaturesNode
from har_ros.nodes.safety import SafetyNode


def main(argv: Sequence[str] | None = None) -> int:
    # The driver starts last and stops first.
    return process.run([ClassifierNode, SafetyNode, FeaturesNode, CareNode, DriverNode], argv)


if __name__ == "__main__":
    sys.exit(main())
