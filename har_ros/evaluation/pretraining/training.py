"""Fits the network's weights to scenes, on PyTorch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from har_ros.evaluation.pretraining.pieces import CLASSES, Piece
from har_ros.evaluation.pretraining.scenes import FRAMES, SceneMaker
from har_ros.evaluation.pretraining.trackers import tracked
from har_ros.models.fusion.network.inputs import (
    POSE_SIZE,
    RATE_HZ,
    STEP_SIZE,
    poses_and_places,
    steps,
)
from har_ros.models.fusion.network.layers import SPAN, forward, projected, weight_shapes
from har_ros.models.fusion.time_grids import LAG_S

_BLOCK = 4
_LAG = round(LAG_S * RATE_HZ)
#: The frames of a scene that the network's outputs are about.
_JUDGED = slice(SPAN - 1 - _LAG, FRAMES - _LAG)


@dataclass(frozen=True)
class Recipe:
    """How many scenes are drawn, and how the weights are fitted to them."""

    scenes: int = 15_000
    steps: int = 9000
    batch: int = 12
    width: int = 128
    learning_rate: float = 0.004
    weight_decay: float = 0.3
    dropout: float = 0.2
    seed: int = 0


class Examples(NamedTuple):
    """N scenes: standardised poses and steps side by side, the classes allowed, and idleness."""

    inputs: torch.Tensor
    allowed: torch.Tensor
    idle: torch.Tensor
    centre: torch.Tensor
    spread: torch.Tensor


def train(sets: Mapping[str, Sequence[Piece]], recipe: Recipe = Recipe()) -> dict[str, np.ndarray]:
    """The network's weights. The same recipe on the same machine gives the same ones."""
    torch.set_num_threads(1)
    return fit(draw_examples(sets, recipe), recipe)


def draw_examples(sets: Mapping[str, Sequence[Piece]], recipe: Recipe) -> Examples:
    random = np.random.default_rng(recipe.seed)
    maker = SceneMaker(sets, random)
    values = torch.empty((recipe.scenes, FRAMES, POSE_SIZE + STEP_SIZE), dtype=torch.float16)
    allowed, idle = [], []
    for block in values.split(_BLOCK):
        scenes = maker.scenes(len(block))
        rows = np.hstack(poses_and_places(tracked(scenes.positions, random)))
        rows = rows.reshape(len(block), FRAMES, -1)
        for scene in rows:
            if random.random() < 0.15:  # Before someone is first seen, their first pose stands in.
                first = random.integers(SPAN // 2, SPAN - _LAG)
                scene[:first] = scene[first]
        block[:] = torch.from_numpy(
            np.dstack([rows[..., :POSE_SIZE], steps(rows[..., POSE_SIZE:])])
        )
        allowed.append(scenes.allowed[:, _JUDGED])
        idle.append(scenes.idle[:, _JUDGED])
    spread, centre = torch.std_mean(values[:500].float(), (0, 1))
    spread = spread + 0.02
    for block in values.split(100):
        block[:] = (block - centre) / spread
    classes = np.concatenate(allowed)[..., None] & 1 << np.arange(len(CLASSES)) > 0
    return Examples(
        values, torch.from_numpy(classes), torch.from_numpy(np.concatenate(idle)), centre, spread
    )


def fit(examples: Examples, recipe: Recipe) -> dict[str, np.ndarray]:
    """The weights, which read inputs that are not standardised."""
    torch.manual_seed(recipe.seed)
    weights = {}
    for name, (inputs, outputs) in weight_shapes(recipe.width, len(CLASSES) + 1).items():
        gain = 0.7 / (2 * POSE_SIZE if name in ("pose", "step") else inputs) ** 0.5
        weights[name] = torch.nn.Parameter(gain * torch.randn(inputs, outputs))
        weights[f"{name}_bias"] = torch.nn.Parameter(torch.zeros(outputs))
    narrow = {name for name in weights if name in ("step", "out") or name.endswith("_bias")}
    inner = [value for name, value in weights.items() if name not in narrow]
    outer = [value for name, value in weights.items() if name in narrow]
    rates = {"lr": recipe.learning_rate, "weight_decay": recipe.weight_decay}
    optimisers = [
        torch.optim.Muon(inner, adjust_lr_fn="match_rms_adamw", **rates),
        torch.optim.AdamW(outer, **rates),
    ]
    dropout = partial(_dropped, share=recipe.dropout)
    for step in range(recipe.steps):
        rows = torch.randint(len(examples.inputs), (recipe.batch,))
        quick = {name: value.bfloat16() for name, value in weights.items()}
        inputs = dropout(examples.inputs[rows].bfloat16())
        poses = projected(quick, inputs[..., :POSE_SIZE])
        logits = forward(quick, poses, inputs[..., POSE_SIZE:], torch, dropout).float()
        logs = logits[..., :-1].log_softmax(-1)
        loss = -logs.masked_fill(~examples.allowed[rows], -30).logsumexp(-1).mean()
        idle = functional.binary_cross_entropy_with_logits(
            logits[..., -1], examples.idle[rows].float()
        )
        (loss + 0.2 * idle).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        for optimiser in optimisers:
            share = min((step + 1) / 50, 1 - step / recipe.steps)
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * share
            optimiser.step()
            optimiser.zero_grad()

    with torch.no_grad():
        for name, columns in (("pose", slice(POSE_SIZE)), ("step", slice(POSE_SIZE, None))):
            weights[name] /= examples.spread[columns, None]
            weights[f"{name}_bias"] -= examples.centre[columns] @ weights[name]
    return {name: value.detach().half().numpy() for name, value in weights.items()}


def _dropped(values: torch.Tensor, share: float) -> torch.Tensor:
    """Each scene loses some channels throughout, which costs less than a draw for each frame."""
    kept = torch.rand(len(values), 1, values.shape[-1]) > share
    return values * (kept / (1 - share)).to(values.dtype)
