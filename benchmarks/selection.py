"""Is the chosen set better than other selectors', how fast is it found, and is its score honest?

python -m benchmarks.selection [accuracy] [speed] [noise] [memory]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import weighin
from benchmarks import selection_peers as peers
from weighin.imaging.example import example_scene
from weighin.inference.folds import Folds
from weighin.model.encoding import Encoding, Input
from weighin.model.fitting import read_target, standardised
from weighin.model.scale import Scale
from weighin.selection.findings import Request
from weighin.selection.nested import choose
from weighin.selection.problem import Problem
from weighin.tasks import Runner, generator, one_blas_thread

_PEAK = """
import atexit, sys
from weighin.cli import main
peak = lambda: next(line for line in open("/proc/self/status") if "VmHWM" in line)
atexit.register(lambda: print(peak(), file=sys.stderr))
main()
"""


def as_problem(name):
    """One of the tables, with the outer folds that the peers were given."""
    table = peers.problem(name)
    target, observed = read_target(pd.Series(pd.Categorical(table.y) if table.classes else table.y, name="y"))
    inputs = tuple(Input(f"x{at}", standardised(Scale(), cells)) for at, cells in enumerate(table.X.T, 1))
    fold = np.empty(len(table.y), int)
    for number, (_, rows) in enumerate(table.folds):
        fold[rows] = number
    return Problem(Encoding(inputs), table.X, target, observed, Folds(fold))


def held_out_error(problem, choices):
    """The error rate in percent, or the RMSE, of weighin's final model on each fold's chosen columns."""
    outputs = np.empty(problem.targets.shape)
    for fold, (rows, chosen) in enumerate(zip(problem.folds.held_out(), choices, strict=True)):
        sample, members = problem.sample(np.flatnonzero(problem.folds.fold != fold)), tuple(sorted(chosen))
        networks = [sample.fit(members, generator(0, fold, number))[0] for number in range(5)]
        outputs[rows] = np.mean([one.predict(problem.columns[rows][:, members]) for one in networks], axis=0)
    if problem.classes:
        return 100 * np.mean(outputs.argmax(axis=1) != problem.observed[:, 0])
    return np.sqrt(np.mean((problem.target.decode(outputs) - problem.observed) ** 2))


def accuracy():
    yield ["table", "weighin", "weighin, seeds 1 to 4", *peers.PEERS, "weighin / best ranking"]
    for name in peers.TABLES:
        problem = as_problem(name)
        picks = (choose(problem, Request(keep=peers.KEEP, seed=seed), Runner(1)).picks for seed in range(5))
        ours, *others = (
            held_out_error(problem, [np.flatnonzero(row).tolist() for row in one]) for one in picks
        )
        theirs = {peer: held_out_error(problem, peers.choices(name, peer)) for peer in peers.PEERS}
        ratio = ours / min(theirs[peer] for peer in peers.RANKINGS)
        label = f"{name} ({'% wrong' if problem.classes else 'RMSE'})"
        cells = [f"{error:.4g}" for error in (ours, *theirs.values())]
        yield [label, cells[0], " ".join(f"{error:.4g}" for error in others), *cells[1:], f"{ratio:.2f}"]


def speed():
    """The peer selects once. weighin selects six times, scores every size and fits the final model."""
    yield ["table", "weighin, CPU s", "sequential selector, CPU s", "inputs it chose", "ratio"]
    weighin.select(weighin.example().frame[:60], target=10, keep=1, jobs=1)
    for name, count in peers.TIMED:
        table, start = peers.problem(name), time.process_time()
        if name == "Salinas-A":
            files = (peers.DATA / f"images/SalinasA_{part}.mat" for part in ("corrected", "gt"))
            with tempfile.TemporaryDirectory() as folder:
                weighin.bands(*files, keep=peers.KEEP, jobs=1).save(folder)
        else:
            weighin.select(table.X, table.y, keep=peers.KEEP, jobs=1)
        ours, theirs = time.process_time() - start, peers.seconds_around_mlp(name, count)
        yield [name, f"{ours:.1f}", f"{theirs:.0f}", count, f"{theirs / ours:.1f}"]


def noise():
    yield ["keep", "mean R² of 20 tables of noise, 60 x 400", "highest", "called predictive"]
    for keep in (peers.KEEP, None):
        tables = (np.random.default_rng(seed).normal(size=(60, 401)) for seed in range(20))
        runs = [weighin.select(one[:, 1:], one[:, 0], keep=keep, jobs=1).headline() for one in tables]
        scores = [one["score"] for one in runs]
        called = sum(one["predictive"] for one in runs)
        yield [keep or "default", f"{np.mean(scores):.3f}", f"{max(scores):.3f}", called]


def memory():
    """The whole command, on a scene the size of the Washington DC Mall's. Needs Linux."""
    import rasterio

    yield ["1280 x 307 x 191", "peak memory, MB"]
    scene, labels = example_scene(1280, 307, 191, field=40)
    with tempfile.TemporaryDirectory() as folder:
        image, marks = Path(folder, "scene.tif"), Path(folder, "labels.npy")
        place = {"crs": "EPSG:32618", "transform": rasterio.Affine(3, 0, 320_000, 0, -3, 4_307_000)}
        with rasterio.open(image, "w", "GTiff", 307, 1280, 191, dtype="int16", **place) as file:
            for strip, tile in scene.tiles(range(191)):
                cells = tile.T.reshape(191, -1, 307).astype(np.int16)
                file.write(cells, window=((strip.start, strip.stop), (0, 307)))
        np.save(marks, labels)
        arguments = ["bands", image, "--labels", marks, "--keep", "5", "-o", Path(folder, "run")]
        done = subprocess.run([sys.executable, "-c", _PEAK, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        with rasterio.open(Path(folder, "run/map.tif")) as written:
            assert (written.crs, written.transform) == (
                rasterio.CRS.from_user_input(place["crs"]),
                place["transform"],
            )
    yield ["GeoTIFF, 95% labelled", int(done.stderr.split()[-2]) // 1024]


def main():
    parts = {part.__name__: part for part in (accuracy, speed, noise, memory)}
    for name in sys.argv[1:] or parts:
        with one_blas_thread():
            for at, row in enumerate(parts[name]()):
                print("|", " | ".join(map(str, row)), "|", flush=True)
                if not at:
                    print("|---" * len(row) + "|")
        print()


if __name__ == "__main__":
    main()
