"""The network's forward pass, which training runs on PyTorch and the nodes run on NumPy."""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from har_ros.models.fusion.network.inputs import POSE_SIZE, STEP_SIZE

#: How many earlier outputs each convolution over time joins. Each spaces them twice as widely.
TAPS = (3, 3, 3, 3, 2)
#: The frames that one answer rests on, with two for the first step and the change from it.
SPAN = 3 + sum((taps - 1) * 2**depth for depth, taps in enumerate(TAPS))


def weight_shapes(width: int, outputs: int) -> dict[str, tuple[int, int]]:
    """Each layer's matrix. Its bias is stored under the same name with `_bias` added."""
    joined = {f"time{depth}": (taps * width, width) for depth, taps in enumerate(TAPS)}
    return {
        "pose": (POSE_SIZE, 2 * width),
        "step": (STEP_SIZE, 2 * width),
        **joined,
        "mix": (width, 2 * width),
        "out": (2 * width, outputs),
    }


def projected(weights: Mapping[str, Any], poses: Any) -> Any:
    """The first layer's work on poses. It is linear, so a node does it once a frame."""
    return _layer(weights, "pose", poses)


def forward(
    weights: Mapping[str, Any],
    poses: Any,
    steps: Any,
    library: ModuleType = np,
    dropout: Callable[[Any], Any] = lambda values: values,
) -> Any:
    """Logits `(B, T - SPAN + 1, outputs)` from the past alone, for `projected` poses and steps."""
    # One half of the first layer reads each frame, and the other the change from the one before.
    first, width = poses + _layer(weights, "step", steps), poses.shape[-1] // 2
    hidden = (first[:, 2:, :width] + first[:, 2:, width:] - first[:, 1:-1, width:]).clip(0)
    # A single answer needs only every other output of each layer, which is a third of the work.
    stride, spacing = (2, 1) if poses.shape[1] == SPAN else (1, 2)
    for depth, taps in enumerate(TAPS):
        gap = spacing**depth
        count = hidden.shape[1] - (taps - 1) * gap
        parts = [hidden[:, tap * gap : tap * gap + count : stride] for tap in range(taps)]
        hidden = parts[-1] + _layer(weights, f"time{depth}", library.concatenate(parts, -1)).clip(0)
    return _layer(weights, "out", dropout(_layer(weights, "mix", dropout(hidden)).clip(0)))


def _layer(weights: Mapping[str, Any], name: str, values: Any) -> Any:
    flat = values.reshape(-1, values.shape[-1]) @ weights[name] + weights[f"{name}_bias"]
    return flat.reshape(*values.shape[:-1], flat.shape[-1])
