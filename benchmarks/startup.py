"""Whole processes, side by side: `python -m benchmarks.startup [REPEATS]`.

The commands take turns, so that a busy machine slows them alike. Each figure is a median.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import weighin

EMPTY_TYPER = """
import typer
app = typer.Typer(add_completion=False)
app.command("nothing")(lambda: None)
app()
"""
PEER = """
import pandas
from benchmarks.peers import hidimstat_peer
frame = pandas.read_csv("table.csv")
print(hidimstat_peer(frame.drop(columns="y"), frame["y"], jobs={jobs}))
"""
WEIGHIN = "from weighin.cli import main; main()"
ANALYZE = [WEIGHIN, "analyze", "table.csv", "-t", "y"]

# The name, the arguments of `python -c`, and whether the compiled kernels are already cached.
PROCESSES = [
    ("empty typer application, --help", [EMPTY_TYPER, "--help"], True),
    ("weighin --help", [WEIGHIN, "--help"], True),
    ("peer's script, one job", [PEER.format(jobs=1)], True),
    ("peer's script, every core", [PEER.format(jobs=-1)], True),
    ("weighin analyze", ANALYZE, True),
    ("weighin analyze, first run", ANALYZE, False),
]
# A process, those whose fastest it is set against, and the ratio aimed for.
RATIOS = [(1, [0], 1.5), (4, [2, 3], 1.0), (5, [4], 3.0)]


def timed(arguments, folder, cached):
    """Wall and CPU seconds."""
    cache = folder / "cache" if cached else tempfile.mkdtemp(dir=folder)
    environment = {
        **os.environ,
        "NUMBA_CACHE_DIR": str(cache),
        "PYTHONPATH": str(Path(__file__).parents[1]),
        # Every package gets its bytecode, as after `pip install`, however this one was installed.
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", *arguments], cwd=folder, env=environment, capture_output=True, check=True
    )
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(repeats=5):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        weighin.example("pso-garson").frame.to_csv(folder / "table.csv", index=False)
        for warming in (0, 1, 2, 4):
            timed(PROCESSES[warming][1], folder, cached=True)
        rounds = [[timed(line, folder, cached) for _, line, cached in PROCESSES] for _ in range(repeats)]
    seconds = [[median(one) for one in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)]

    print("| process (800 x 7) | wall s | CPU s | wall ratio | CPU ratio | aim |\n|---|--:|--:|--:|--:|---|")
    against = {at: (others, aim) for at, others, aim in RATIOS}
    for at, (name, _, _) in enumerate(PROCESSES):
        cells = [f"{one:.2f}" for one in seconds[at]] + ["", "", ""]
        if at in against:
            others, aim = against[at]
            ratios = [seconds[at][kind] / min(seconds[other][kind] for other in others) for kind in (0, 1)]
            cells[2:] = [*(f"{ratio:.2f}" for ratio in ratios), f"at most {aim:g}"]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
