"""Generated tables whose true answer is known: a process plant, and each published experiment."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from weighin.errors import InputError


@dataclass(frozen=True, eq=False)
class Example:
    """A table, the name of its target, the recipe that it was made for (if any) and how it was made."""

    frame: pd.DataFrame
    target: str
    recipe: str | None
    description: str


def example(name: str = "plant", seed: int = 0) -> Example:
    """A built-in table: "plant", "pso-garson", "miv" or "ga-sensitivity". Another `seed` draws other rows."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example called {name!r}. Choose from {', '.join(EXAMPLES)}.")
    return EXAMPLES[name](np.random.default_rng(seed))


def _plant(rng: np.random.Generator, rows: int = 600) -> Example:
    temperature = rng.normal(180, 6, rows).round(1)
    residence = rng.uniform(30, 60, rows).round(1)
    impurity = rng.gamma(6, 0.2, rows).round(2)
    dose = rng.uniform(1, 3, rows).round(2)
    stirring = rng.uniform(200, 400, rows).round()
    supplier = rng.choice(3, rows, p=[0.45, 0.35, 0.2])
    outcome = (
        82
        + 0.36 * (residence - 45)
        - 4.5 * (impurity - 1.2)
        - 0.045 * (temperature - 181) ** 2
        + 0.045 * (dose - 2) * (stirring - 300)
        + np.array([0, 1.0, -1.8])[supplier]
        + rng.normal(0, 0.9, rows)
    )
    frame = pd.DataFrame(
        {
            "Temperature (°C)": temperature,
            "Pressure (bar)": rng.normal(12, 0.5, rows).round(2),
            "Residence time (min)": residence,
            "Feed impurity (%)": impurity,
            "Catalyst dose (g/L)": dose,
            "Stirrer speed (rpm)": stirring,
            "Supplier": pd.Categorical.from_codes(supplier, pd.Index(["North", "Harbour", "Valley"])),
            "Cooling water (°C)": rng.normal(18, 2.5, rows).round(1),
            "Humidity (%)": rng.uniform(35, 85, rows).round(),
            "Yield (%)": outcome.round(2),
        }
    )
    return Example(
        frame,
        "Yield (%)",
        None,
        "600 simulated reactor batches. Residence time raises the yield and feed impurity lowers it; it "
        "peaks at 181 °C; catalyst dose and stirrer speed act only together; the supplier shifts it. "
        "Pressure, cooling water and humidity do nothing.",
    )


def _pso_garson(rng: np.random.Generator, rows: int = 800) -> Example:
    frame = _numbered(rng.normal(size=(rows, 7)))
    frame["y"] = 2 * frame.x1 - 1.5 * frame.x2 + 0.8 * frame.x3 - 0.2 * frame.x4 + rng.normal(0, 0.463, rows)
    return Example(
        frame,
        "y",
        "pso-garson",
        "y = 2 x1 - 1.5 x2 + 0.8 x3 - 0.2 x4 + noise, on 800 rows of seven standard normal inputs. The "
        "article gives no noise level; ours (sd 0.463) is the one that allows its R² of 0.97.",
    )


def _miv(rng: np.random.Generator, rows: int = 301) -> Example:
    sweep, noise = np.linspace(-1.5, 1.5, rows).round(2), rng.uniform(-1.5, 1.5, rows)
    frame = _numbered(np.column_stack([sweep, sweep, noise, noise]))
    frame["y"] = 20 + 2 * (sweep**2 - 10 * np.cos(2 * np.pi * sweep))
    return Example(
        frame,
        "y",
        "miv",
        "y = 20 + the sum over x1 and x2 of (x² - 10 cos 2πx), on 301 rows. As in the article, x1 and x2 "
        "are the same sweep from -1.5 to 1.5, and x3 and x4 are the same random column.",
    )


def _ga_sensitivity(rng: np.random.Generator, rows: int = 1000) -> Example:
    frame = _numbered(rng.uniform(size=(rows, 6)))
    frame["y"] = 8 * frame.x1 + 6 * frame.x2 + 4 * frame.x3 + 2 * frame.x4 + frame.x5
    return Example(
        frame,
        "y",
        "ga-sensitivity",
        "y = 8 x1 + 6 x2 + 4 x3 + 2 x4 + x5, on 1,000 rows of six inputs uniform in 0 to 1. The article's "
        "linear function is lost, so these coefficients are weighin's own.",
    )


def _numbered(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"x{at + 1}" for at in range(values.shape[1])])


EXAMPLES: dict[str, Callable[[np.random.Generator], Example]] = {
    "plant": _plant,
    "pso-garson": _pso_garson,
    "miv": _miv,
    "ga-sensitivity": _ga_sensitivity,
}
