"""The cost of a report for a table of ten inputs, against ten plain matplotlib charts.

    python -m benchmarks.drawing

Each side runs in a fresh process that has already imported matplotlib, and the median CPU time of several
runs is given. The report's time covers its measures, figures, page and workbook. The plain charts are
`pyplot.subplots`, a bar, line or scatter plot with axis labels, and `savefig`, with every default.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import weighin

RUNS = 5
SIDES = {
    "report": "weighin's report: ten figures at 300 dpi, page and workbook",
    "100": "ten plain charts at matplotlib's default 100 dpi",
    "300": "ten plain charts at 300 dpi",
}


def analyse(folder: Path) -> None:
    """Friedman's first function, which has an interaction, so that every figure is drawn."""
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(800, 10))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    weighin.analyze(x, y + rng.normal(size=800), jobs=1).save(folder / "run")


def report(folder: Path) -> float:
    import weighin.report.figures.render
    from weighin.report.files import write_report

    result = weighin.load(folder / "run")
    start = time.process_time()
    write_report(result.summary, folder / "report")
    return time.process_time() - start


def plain_charts(folder: Path, dpi: int) -> float:
    import matplotlib.backends.backend_agg  # noqa: F401
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    x, y = np.random.default_rng(0).uniform(size=(2, 800))
    charts = (
        lambda axes: axes.barh([f"x{at + 1}" for at in range(10)], x[:10]),
        lambda axes: axes.plot(np.sort(x), np.sort(y)),
        lambda axes: axes.scatter(x, y),
    )
    start = time.process_time()
    for at in range(10):
        figure, axes = pyplot.subplots()
        charts[at % 3](axes)
        axes.set(xlabel="input", ylabel="target")
        figure.savefig(folder / f"{at}.png", dpi=dpi)
        pyplot.close(figure)
    return time.process_time() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        analyse(Path(name))
        times = {side: [] for side in SIDES}
        for side in list(SIDES) * RUNS:
            command = [sys.executable, "-m", "benchmarks.drawing", side, name]
            times[side].append(float(subprocess.check_output(command)))
        size = Path(name, "report/report.html").stat().st_size
        figures = len(list(Path(name, "report/figures").iterdir()))
    medians = {side: statistics.median(seconds) for side, seconds in times.items()}
    print("| drawing | CPU s | the report takes |\n|---|---|---|")
    for side, label in SIDES.items():
        print(f"| {label} | {medians[side]:.2f} | {medians['report'] / medians[side]:.2f}x |")
    print(f"\nreport.html is {size / 1e6:.2f} MB, with {figures} figures.")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:
        side, folder = sys.argv[1], Path(sys.argv[2])
        print(report(folder) if side == "report" else plain_charts(folder, int(side)))
