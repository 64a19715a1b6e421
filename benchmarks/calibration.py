"""How often each method confirms a useless input, and finds a strong one, on awkward tables.

python -m benchmarks.calibration [--sets 100] [--methods weighin hidimstat boruta] [--cases NAME ...]
"""

import argparse
import zlib

import numpy as np

from benchmarks.awkward import CASES
from benchmarks.peers import METHODS


def sample(name, seed):
    return CASES[name](np.random.default_rng([seed, zlib.crc32(name.encode())]))


def rates(method, name, seeds):
    """Percentages: the useless input confirmed, the useless input called `matters`, strong inputs found."""
    outcomes = []
    for seed in seeds:
        case = sample(name, seed)
        # The peers' tests refuse missing cells.
        X = case.X if method == "weighin" else case.X.fillna(case.X.median(numeric_only=True))
        answer, useless, strong = METHODS[method](X, case.y), list(case.useless), list(case.strong)
        outcomes.append(
            [answer.confirmed[useless].mean(), answer.alone[useless].mean(), answer.confirmed[strong].mean()]
        )
    return 100 * np.mean(outcomes, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--methods", nargs="+", default=["weighin", "hidimstat", "boruta"])
    parser.add_argument("--cases", nargs="+", default=list(CASES))
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.sets)
    print("Useless input confirmed (of which as `matters`) / strong inputs found, in percent.\n")
    print(f"| table | {' | '.join(options.methods)} |\n|---|{'---|' * len(options.methods)}")
    for name in options.cases:
        cells = []
        for method in options.methods:
            false, alone, found = rates(method, name, seeds)
            cells.append(f"{false:.0f}{f' ({alone:.0f})' * bool(alone != false)} / {found:.0f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
