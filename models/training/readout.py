"""Fit the default model's readout: `python -m foveate.models.training.readout DATA`.

DATA holds `stills/*-train` and `clips/*-train`. No other split is read.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm, trange

from foveate.models.default.readout import READOUT
from foveate.models.training import examples
from foveate.models.training.examples import Example
from foveate.models.training.readout_net import Readout

# Examples of each kind in a batch.
MIX = {"photos": 20, "clips": 4, "arrays": 7, "moving arrays": 2}
Pools = dict[tuple[int, ...], dict[str, list[Example]]]  # by grid, then by kind


def gather(data: Path, random: np.random.Generator) -> Iterator[tuple[str, str, Example]]:
    """Every example, with its kind and the name of what it came from."""
    stills, clips = (sorted(data.glob(f"{kind}/*-train")) for kind in ("stills", "clips"))
    if not (stills and clips):
        raise SystemExit(f"{data} must hold stills/*-train and clips/*-train")
    sources = [
        *(("photos", examples.photos(folder, 40, random)) for folder in stills),
        *(("clips", examples.clips(folder, 10, random)) for folder in clips),
        ("arrays", examples.search_arrays(21000, False, random)),
        ("moving arrays", examples.search_arrays(3000, True, random)),
    ]
    for kind, source in sources:
        for name, example in tqdm(source, kind, disable=None):
            yield kind, name, example


def pooled(gathered: Iterable[tuple[str, str, Example]]) -> Pools:
    pools: Pools = defaultdict(lambda: defaultdict(list))
    for kind, _, example in gathered:
        pools[example.gaze.shape][kind].append(example)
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


def loss(logits: torch.Tensor, gaze: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, which orders the whole map, less correlation, which shapes its peaks."""
    log_density, gaze = logits.flatten(1).log_softmax(1), gaze.flatten(1)
    even = 1 / gaze.shape[1]
    correlation = torch.cosine_similarity(log_density.exp() - even, gaze - even)
    return (-(gaze * log_density).sum(1) - 2 * correlation).mean()


def fit(net: Readout, pools: Pools, steps: int, random: np.random.Generator) -> None:
    net.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload, unused-ignore]
    groups = [
        {"params": [p for p in net.parameters() if p.ndim > 1], "weight_decay": 0.15},
        {"params": [p for p in net.parameters() if p.ndim == 1], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 8e-3, total_steps=steps, pct_start=0.1
    )
    stream = batches(pools, random)
    for _ in trange(steps, desc="fitting", disable=None):
        features, gaze, views = next(stream)
        logits = net(features.contiguous(memory_format=torch.channels_last))[:, 0]
        optimizer.zero_grad()
        loss(logits + net.center_prior(views, *gaze.shape[1:]), gaze).backward()
        optimizer.step()
        schedule.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of gaze data")
    parser.add_argument("-o", "--output", type=Path, default=READOUT)
    parser.add_argument("--steps", type=int, default=10000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)  # sums then have one order, and more threads gain little at this size
    random, net = np.random.default_rng(args.seed), Readout()
    fit(net, pooled(gather(args.data, random)), args.steps, random)
    args.output.write_bytes(net.to_onnx())


if __name__ == "__main__":
    main()
