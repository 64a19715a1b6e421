"""weighin beside LightGBM + permutation + hidimstat, on tables of many shapes.

    python -m benchmarks.speed [--shapes NAME ...] [--jobs 2] [--scaling]

Each measurement is a process of its own, warmed up on a small table so that imports are not timed.
On small tables the peer also runs with one job, and its better time counts.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil

from benchmarks.peers import METHODS
from benchmarks.real import SHARED, real_table


def generated(rows, inputs, levels=0):
    """Five real inputs, with a bend, a wave and a product, among correlated useless ones."""
    rng = np.random.default_rng([rows, inputs])
    X = rng.normal(size=(rows, inputs))
    X += 0.5 * rng.normal(size=(rows, 1))
    a, b, c, d, e = X[:, :5].T
    y = 2 * a + np.abs(b) + np.sin(2 * c) + 0.7 * d * e + 0.5 * rng.normal(size=rows)
    frame = pd.DataFrame(X, copy=False).add_prefix("c")
    if levels:
        site = rng.integers(levels, size=rows)
        frame["site"], y = [f"site {number}" for number in site], y + rng.normal(size=levels)[site]
    return frame, y


SHAPES = {
    "200 x 5": lambda: generated(200, 5),
    "800 x 7": lambda: generated(800, 7),
    "500 x 50": lambda: generated(500, 50),
    "5,000 x 20": lambda: generated(5000, 20),
    "100,000 x 20": lambda: generated(100_000, 20),
    "300 x 400": lambda: generated(300, 400),
    "60 x 2,000": lambda: generated(60, 2000),
    "2,000 x 8, 50 levels": lambda: generated(2000, 7, levels=50),
    "landsat": lambda: real_table("landsat"),
    "refinery": lambda: real_table("refinery"),
}
TALL = {"10,000 x 20": lambda: generated(10_000, 20), "1,000,000 x 20": lambda: generated(1_000_000, 20)}


def measure_here(method, shape, jobs):
    METHODS[method](*generated(100, 5), jobs=jobs)
    X, y = (SHAPES | TALL)[shape]()
    wall, cpu = time.perf_counter(), _cpu()
    METHODS[method](X, y, jobs=jobs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    peak += sum(worker.memory_info().rss for worker in _processes()[1:]) / 2**20
    print(json.dumps([time.perf_counter() - wall, _cpu() - cpu, peak]))


def _processes():
    """This process and its workers."""
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def _cpu():
    return sum(sum(process.cpu_times()[:2]) for process in _processes())


def measure(method, shape, jobs, limit=None):
    """Wall seconds, CPU seconds and peak MB; None if it takes longer than `limit` seconds."""
    command = [
        sys.executable,
        "-m",
        "benchmarks.speed",
        "--here",
        method,
        "--shapes",
        shape,
        "--jobs",
        str(jobs),
    ]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            return json.loads(process.communicate(timeout=limit)[0].splitlines()[-1])
        except subprocess.TimeoutExpired:
            for running in [*process.children(recursive=True), process]:
                running.kill()
            return None


def compare(shapes, jobs, limit):
    print(
        "| table | weighin: wall s, CPU s, MB | peer: wall s, CPU s, MB | times faster |\n|---|---|---|---|"
    )
    ratios = []
    for shape in shapes:
        ours, theirs = measure("weighin", shape, jobs), measure("hidimstat", shape, jobs, limit + 10)
        if theirs and theirs[0] < 10:
            theirs = min(theirs, measure("hidimstat", shape, 1))
        ratios.append((theirs[0] if theirs else limit) / ours[0])
        peer = "{:.2f}, {:.2f}, {:.0f}".format(*theirs) if theirs else f"stopped after {limit}"
        ratio = f"{'' if theirs else 'over '}{ratios[-1]:.1f}"
        print("| {} | {:.2f}, {:.2f}, {:.0f} | {} | {} |".format(shape, *ours, peer, ratio), flush=True)
    print(f"\nGeometric mean: {np.exp(np.mean(np.log(ratios))):.1f} times faster.")


def scaling():
    from weighin.tasks import one_blas_thread

    print("| table | wall s | CPU s | MB |\n|---|---|---|---|")
    for shape in ("10,000 x 20", "100,000 x 20", "1,000,000 x 20"):
        print("| {} | {:.2f} | {:.2f} | {:.0f} |".format(shape, *measure("weighin", shape, 2)))
    matrix, (X, y) = np.eye(400), SHAPES["5,000 x 20"]()

    def products(jobs):
        """Work that never needs Python's lock, and so shows the most that a second thread can give."""
        with one_blas_thread(), ThreadPoolExecutor(jobs) as pool:
            list(pool.map(lambda _: np.linalg.matrix_power(matrix, 2**10).sum(), range(16)))

    works = {"5,000 x 20": lambda jobs: METHODS["weighin"](X, y, jobs=jobs), "matrix products": products}
    print("\n| median of 60 turns | one thread, s | two threads, s | ratio |\n|---|---|---|---|")
    turns = [[[_seconds(work, jobs) for jobs in (1, 2)] for work in works.values()] for _ in range(61)]
    for name, (one, two) in zip(works, np.median(turns[1:], axis=0), strict=True):
        print(f"| {name} | {one:.2f} | {two:.2f} | {one / two:.2f} |")


def _seconds(work, jobs):
    start = time.perf_counter()
    work(jobs)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [shape for shape in SHAPES if SHARED.is_dir() or shape[0].isdigit()]
    parser.add_argument("--shapes", nargs="+", default=usual)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--limit", type=int, default=60, help="seconds after which the peer is stopped")
    parser.add_argument("--scaling", action="store_true", help="weighin alone, by threads and by rows")
    parser.add_argument("--here", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        measure_here(options.here, options.shapes[0], options.jobs)
    elif options.scaling:
        scaling()
    else:
        compare(options.shapes, options.jobs, options.limit)


if __name__ == "__main__":
    main()
