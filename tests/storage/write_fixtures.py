"""Write one small run of each kind in today's format: `python tests/storage/write_fixtures.py`.

Once a format is released its fixtures stay as they are, and show that later versions still open it.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import weighin
from weighin.storage.runs import FORMAT

FOLDER = Path(__file__).parent / "runs" / f"format-{FORMAT}"


def table(rows=64):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)).round(2), columns=["温度", "flow"])
    frame["line"] = rng.choice(["A", "B"], rows)
    frame["y"] = (2 * frame["温度"] + (frame.line == "A") + rng.normal(0, 0.2, rows)).round(2)
    frame["grade"] = np.where(frame.flow > 0, "good", "poor")
    frame.loc[:1, ["y", "grade"]] = None
    return frame


def runs(frame):
    settings = {"repeats": 2, "hidden": 2, "sizes": "", "swarm.generations": 3}
    yield "analysis", weighin.analyze(frame, target=["y", "grade"], tolerance={"y": 0.5})
    yield "recipe", weighin.analyze(frame, target="y", drop="grade", recipe="pso-garson", settings=settings)
    yield "selection", weighin.select(frame, target="y", drop="grade", keep=2)
    cube = np.random.default_rng(0).normal(size=(12, 12, 2)).round(2)
    yield "bands", weighin.bands(cube, 1 + (cube[..., 0] > 0), keep=1)


def main():
    frame = table()
    rows = frame[["温度", "flow", "line"]][:5].assign(B1=frame.flow)
    expected = {}
    for name, run in runs(frame):
        run.save(FOLDER / name, report=False)
        for copy in (FOLDER / name).glob("*.csv"):
            copy.unlink()
        expected[name] = pd.DataFrame(run.predict(rows)).to_dict("list")
    content = {"rows": rows.to_dict("list"), "predictions": expected}
    (FOLDER / "expected.json").write_text(json.dumps(content, indent=1) + "\n")


if __name__ == "__main__":
    main()
