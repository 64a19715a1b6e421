"""What a selection is asked for and what it finds, as plain frozen records."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.errors import InputError
from weighin.measures.table import MEASURES
from weighin.model.model import Model
from weighin.tasks import check_seed


@dataclass(frozen=True)
class Request:
    """`keep` counts the `forced` inputs too, and None leaves it to the data. `by` names a measure."""

    keep: int | None = None
    forced: tuple[str, ...] = ()
    by: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if self.keep is not None:
            if isinstance(self.keep, bool) or not isinstance(self.keep, int | np.integer) or self.keep < 1:
                raise InputError(f"The number to keep must be a whole number, 1 or more; got {self.keep!r}.")
            if self.keep < len(self.forced):
                raise InputError(f"{len(self.forced)} are forced in, so {self.keep} is too few to keep.")
        if self.by is not None and self.by not in ("effect", *MEASURES):
            raise InputError(f"Unknown measure {self.by!r}. Choose from effect, {', '.join(MEASURES)}.")


@dataclass(frozen=True)
class Score:
    """A held-out R² or accuracy, and its standard error."""

    value: float
    error: float


@dataclass(frozen=True)
class Step:
    """The best set of one size on all rows, and the score of the sets of that size that the folds chose."""

    members: tuple[int, ...]
    score: Score


@dataclass(frozen=True, eq=False)
class Choice:
    """`chosen`, `Step.members` and `stand_ins` (one list for each chosen input) are positions in `names`.

    `model` reads the chosen inputs, whose lowest and highest values are in `ranges`. `picks` is folds x
    inputs: what each fold chose from its own training rows. `full_score` is that of a network on all inputs,
    and `guess` that of the mean or the commonest class. `shortfall` is `full_score` less `score`.
    When `predictive` is false, the selection did not clearly beat the guess.
    `observed` (rows x target names) and the held-out `predicted` (rows x outputs) cover every row used.
    """

    request: Request
    names: tuple[str, ...]
    chosen: tuple[int, ...]
    stand_ins: tuple[tuple[int, ...], ...]
    picks: Flags
    path: tuple[Step, ...]
    score: Score
    full_score: Score
    shortfall: Score
    guess: Score
    predictive: bool
    model: Model
    ranges: Floats
    observed: Floats
    predicted: Floats

    def named(self, positions: tuple[int, ...]) -> list[str]:
        return [self.names[at] for at in positions]

    @property
    def frequency(self) -> Floats:
        """For each input, the part of the folds that chose it."""
        return np.asarray(self.picks.mean(axis=0))

    @property
    def confusion(self) -> Ints:
        """Counts of held-out rows, actual x predicted class."""
        count = len(self.model.target.classes)
        cells = self.observed[:, 0].astype(int) * count + self.predicted.argmax(axis=1)
        return np.bincount(cells, minlength=count * count).reshape(count, count)
