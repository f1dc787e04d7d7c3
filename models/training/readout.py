"""Fit the default model's readout: `python -m foveate.models.training.readout DATA`.

DATA holds `stills/*-train` and `clips/*-train`. No other split is read.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm, trange

from foveate.models.default.readout import READOUT
from foveate.models.training import examples
from foveate.models.training.examples import Example
from foveate.models.training.gaze import gaze_loss, photos
from foveate.models.training.readout_net import Readout

# Examples of each kind in a batch.
MIX = {"photos": 23, "clips": 4, "arrays": 8, "moving arrays": 2}
_EVENNESS = 1.5
Pools = dict[tuple[int, ...], dict[str, list[Example]]]  # by grid, then by kind


def gather(data: Path, random: np.random.Generator) -> Pools:
    sources = {
        "photos": examples.photos(photos(data), 30, random),
        "clips": examples.clips(data, 8, random),
        "arrays": examples.search_arrays(30000, False, random),
        "moving arrays": examples.search_arrays(3000, True, random),
    }
    pools: Pools = {}
    for kind, source in sources.items():
        for example in tqdm(source, kind, disable=None):
            pools.setdefault(example.gaze.shape, {name: [] for name in MIX})[kind].append(example)
    return pools


def batches(pools: Pools, random: np.random.Generator) -> Iterator[list[torch.Tensor]]:
    """Batches of one grid each, drawn so that every example of a kind is about as likely."""
    totals = {kind: sum(len(pool[kind]) for pool in pools.values()) for kind in MIX}
    chances = np.array(
        [[MIX[kind] * len(pool[kind]) / totals[kind] for kind in MIX] for pool in pools.values()]
    )
    grids, size = list(pools.values()), sum(MIX.values())
    while True:
        grid = random.choice(len(grids), p=chances.sum(axis=1) / size)
        kinds = random.choice(list(MIX), size, p=chances[grid] / chances[grid].sum())
        drawn = [grids[grid][kind][random.integers(len(grids[grid][kind]))] for kind in kinds]
        yield [torch.from_numpy(np.stack(part)).float() for part in zip(*drawn, strict=True)]


def loss(net: Readout, batch: list[torch.Tensor]) -> torch.Tensor:
    features, gaze, views, equal, odd = batch
    logits = net(features.contiguous(memory_format=torch.channels_last))[:, 0]
    predicted = logits + net.center_prior(views, *gaze.shape[1:])
    # Where things are equal, the highest cell at each of them should be at the ceiling.
    on_things = (gaze == functional.max_pool2d(gaze, 3, 1, 1)) & (gaze > 1e-3)
    highest = functional.max_pool2d(logits, 3, 1, 1)
    short = (-highest * on_things).flatten(1)
    shortfall = short.sum(1) / on_things.sum((1, 2)).clamp(min=1) + short.amax(1).clamp(max=1) / 2
    # Beside an odd one, the rest must leave that ceiling, where the gaze has no gradient.
    plain = functional.max_pool2d(gaze, 3, 1, 1) < 2e-3
    excess = -((1e-5 - logits.expm1()).log() * plain).sum((1, 2)) / 80
    return (gaze_loss(predicted, gaze) + _EVENNESS * equal * shortfall + odd * excess).mean()


def fit(net: Readout, pools: Pools, steps: int, random: np.random.Generator) -> None:
    net.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload, unused-ignore]
    groups = [
        {"params": [p for p in net.parameters() if p.ndim > 1], "weight_decay": 0.1},
        {"params": [p for p in net.parameters() if p.ndim == 1], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 8e-3, total_steps=steps, pct_start=0.1
    )
    stream = batches(pools, random)
    for _ in trange(steps, desc="fitting", disable=None):
        optimizer.zero_grad()
        loss(net, next(stream)).backward()
        optimizer.step()
        schedule.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of gaze data")
    parser.add_argument("-o", "--output", type=Path, default=READOUT)
    parser.add_argument("--steps", type=int, default=26000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)  # sums then have one order, and more threads gain little at this size
    random, net = np.random.default_rng(args.seed), Readout()
    fit(net, gather(args.data, random), args.steps, random)
    args.output.write_bytes(net.to_onnx())


if __name__ == "__main__":
    main()
