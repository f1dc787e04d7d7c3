"""How often the odd one out is found: `python -m bench.popout [TRIALS]`."""

import sys
from functools import partial

import numpy as np

from tests.support import popout

if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 100)
    kinds = popout.STILL_KINDS + popout.MOVING_KINDS
    trials = {kind: partial(popout.finds_the_odd_one, kind) for kind in kinds}
    trials["bars"] = popout.finds_the_odd_bar
    for model in ("default", "classic"):
        for kind, trial in trials.items():
            print(f"{model:9}{kind:14}{np.mean([trial(seed, model=model) for seed in seeds]):.0%}")
        least = min(popout.equal_things(seed, model=model) for seed in seeds)
        print(f"{model:9}{'equal things':14}{least:.0%} of the best score, at least")
    print(f"{'default':9}{'all five':14}{np.mean([popout.visits_all_five(s) for s in seeds]):.0%}")
