"""Scale a target's rows as a recipe says, and start and train one network on some of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from weighin.arrays import Floats, Ints
from weighin.model.encoding import Encoding
from weighin.model.fitting import fit_encoding, read_target
from weighin.model.model import Model, Target
from weighin.model.scale import Scale
from weighin.network.network import Network
from weighin.pipeline.recipes.settings import Recipe
from weighin.pipeline.recipes.splits import Split
from weighin.training.objective import Batch, Wiring
from weighin.training.problem import Problem, Start
from weighin.training.starts import STARTS
from weighin.training.trainers import TRAINERS


@dataclass(frozen=True, eq=False)
class Rows:
    """The `values` (see `Encoding`) and `observed` target (rows x 1) of the rows that have one."""

    encoding: Encoding
    target: Target
    values: Floats
    observed: Floats

    @classmethod
    def of(cls, inputs: pd.DataFrame, cells: pd.Series, recipe: Recipe) -> "Rows":
        """From typed inputs and a target (floats, or a pandas category), with no value bent or limited."""
        encoding = fit_encoding(inputs)
        values = encoding.values(inputs)
        scaled = tuple(
            one if one.levels else replace(one, scale=_scale(values[:, at], recipe.scaling))
            for at, one in enumerate(encoding.inputs)
        )
        target, observed = read_target(cells)
        if not target.classes:
            target = replace(target, scales=(_scale(observed[:, 0], recipe.target_scaling),))
        known = ~np.isnan(observed[:, 0])
        return cls(Encoding(scaled), target, values[known], observed[known])

    @cached_property
    def columns(self) -> Floats:
        return self.encoding.encode(self.values)

    def model(self, networks: Sequence[Network]) -> Model:
        return Model(self.encoding, tuple(networks), self.target)


def fit(
    rows: Rows, split: Split, recipe: Recipe, rng: np.random.Generator, inputs: Sequence[int] | None = None
) -> tuple[Network, Start]:
    """A network for `rows.encoding` that reads only `inputs`, and where its training began.

    Training uses scales taken from the rows that it sees. They are then folded into the weights, so that
    every repeat's network has the whole table's encoding and yet owes nothing to its test rows.
    """
    inputs = range(len(rows.encoding.inputs)) if inputs is None else inputs
    which, classes = rows.encoding.columns_of(inputs), bool(rows.target.classes)
    columns, targets = rows.columns[:, which], rows.target.encode(rows.observed)
    centres, spreads = _centres_and_spreads(columns[split.seen], recipe.scaling)
    levels = [bool(rows.encoding.inputs[owner].levels) for owner in rows.encoding.owners[which]]
    centres[levels], spreads[levels] = 0, 1
    middle, reach = _centres_and_spreads(targets[split.seen], "none" if classes else recipe.target_scaling)
    reach /= 1 if classes else recipe.target_stretch

    def batch(some: Ints) -> Batch:
        return Batch.of((columns[some] - centres) / spreads, (targets[some] - middle) / reach, classes)

    wiring = Wiring.dense(len(which), recipe.hidden, targets.shape[1], recipe.activation)
    problem = Problem(
        wiring, batch(split.training), batch(split.validation) if len(split.validation) else None
    )
    start = STARTS[recipe.start](problem, recipe, rng)
    # A step that overflows has a loss of NaN or infinity, which every trainer refuses.
    with np.errstate(over="ignore", invalid="ignore"):
        trained = wiring.network(
            TRAINERS[recipe.trainer](problem, start.parameters, recipe.training), classes
        )
    first = np.zeros((len(rows.encoding.owners), recipe.hidden))
    first[which] = trained.weights[0] / spreads[:, None]
    weights = [first, trained.weights[1] * reach]
    biases = [trained.biases[0] - centres @ first[which], trained.biases[1] * reach + middle]
    return Network(weights, biases, trained.activations), start


def _scale(cells: Floats, scaling: str) -> Scale:
    known = cells[~np.isnan(cells), None]
    if not len(known):
        return Scale()
    centres, spreads = _centres_and_spreads(known, scaling)
    return Scale(float(centres[0]), float(spreads[0]))


def _centres_and_spreads(columns: Floats, scaling: str) -> tuple[Floats, Floats]:
    low, high = columns.min(axis=0), columns.max(axis=0)
    centres, spreads = {
        "0..1": (low, high - low),
        "-1..1": ((low + high) / 2, (high - low) / 2),
        "standard": (columns.mean(axis=0), columns.std(axis=0)),
        "none": (np.zeros_like(low), np.ones_like(low)),
    }[scaling]
    return centres, np.where(high > low, spreads, 1.0)
