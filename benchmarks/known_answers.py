"""Misallocated importance, inputs found and CPU time on problems whose answer is known.

python -m benchmarks.known_answers [--seeds 10] [--classes] [--methods weighin hidimstat ...]
python -m benchmarks.known_answers --intervals    # coverage, and the problem where nothing matters
"""

import argparse
import time

import numpy as np
from threadpoolctl import threadpool_limits

import weighin
from benchmarks.peers import METHODS
from benchmarks.problems import KNOWN, NULL, misallocated


def run(method, problem, seed, classes):
    """Points misallocated, real inputs found, useless ones confirmed, and CPU seconds."""
    X, y = problem.sample_classes(seed) if classes else problem.sample(seed)
    true = problem.class_effects if classes else problem.effects
    start = time.process_time()
    answer = METHODS[method](X, y)
    seconds = time.process_time() - start
    if answer.confirmed is None:
        return misallocated(answer.effects, true), np.nan, np.nan, seconds
    return (
        misallocated(answer.effects, true),
        answer.alone[true > 0].sum(),
        answer.confirmed[true == 0].sum(),
        seconds,
    )


def compare(methods, seeds, classes):
    def row(label, cells):
        print(f"| {label} | {' | '.join(cells)} |".replace("nan", "-"), flush=True)

    row("problem", methods)
    row("---", ["---"] * len(methods))
    for method in methods:
        run(method, KNOWN["small"], 0, classes)
    results = []
    for name, problem in KNOWN.items():
        results.append([[run(method, problem, seed, classes) for method in methods] for seed in seeds])
        row(name, [f"{points:.1f}" for points in np.mean(results[-1], axis=0)[:, 0]])
    points, found, false, seconds = np.concatenate(results).transpose(2, 1, 0)
    real = len(seeds) * sum(np.count_nonzero(problem.effects) for problem in KNOWN.values())
    row("**mean**", [f"**{value:.2f}**" for value in points.mean(axis=1)])
    row(f"real inputs found, of {real}", [f"{value:.0f}" for value in found.sum(axis=1)])
    row("useless inputs confirmed", [f"{value:.0f}" for value in false.sum(axis=1)])
    row("median CPU seconds", [f"{value:.2f}" for value in np.median(seconds, axis=1)])


def intervals(seeds):
    covered, widths = [], []
    for problem in KNOWN.values():
        real = np.flatnonzero(problem.effects)
        for seed in seeds:
            table = weighin.analyze(*problem.sample(seed), jobs=1).table.loc[[f"x{at + 1}" for at in real]]
            low, high, true = table["effect_low"], table["effect_high"], problem.effects[real]
            covered.extend((low <= true) & (true <= high))
            widths.extend((high - low) / true)
    print(f"Intervals cover {np.mean(covered):.1%} of {len(covered)} true effects.")
    print(f"Their median width is {np.median(widths):.1%} of the effect.")
    quiet = sum(not METHODS["weighin"](*NULL.sample(seed)).confirmed.any() for seed in range(100))
    print(f"Where nothing matters, nothing is confirmed in {quiet} of 100 data sets.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--methods", nargs="+", default=list(METHODS))
    parser.add_argument("--classes", action="store_true", help="cut the target into three classes")
    parser.add_argument("--intervals", action="store_true")
    options = parser.parse_args()
    with threadpool_limits(1):
        if options.intervals:
            intervals(range(options.seeds))
        else:
            compare(options.methods, range(options.seeds), options.classes)


if __name__ == "__main__":
    main()
