"""How often the odd one out is found: `python -m bench.popout [TRIALS]`."""

import sys

import numpy as np

from tests.support import popout

if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 100)
    for kind in popout.STILL_KINDS + popout.MOVING_KINDS:
        print(f"{kind:14}{np.mean([popout.finds_the_odd_one(kind, seed) for seed in seeds]):.0%}")
    print(f"{'all five':14}{np.mean([popout.visits_all_five(seed) for seed in seeds]):.0%}")
