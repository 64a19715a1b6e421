"""Divide rows at random into training, validation and test rows."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Ints


@dataclass(frozen=True, eq=False)
class Split:
    """Row positions. `validation` may be empty; with no `test` rows, scores are those of the rows seen."""

    training: Ints
    validation: Ints
    test: Ints

    @property
    def seen(self) -> Ints:
        return np.concatenate([self.training, self.validation])

    @property
    def judged(self) -> Ints:
        return self.test if len(self.test) else self.seen


def random_split(
    bundles: Ints, strata: Ints, test: float, validation: float, rng: np.random.Generator
) -> Split:
    """Rows of one bundle stay together, and each stratum (a class) is spread evenly over the parts.

    A part that is asked for gets at least two rows, and training keeps a bundle of every stratum.
    """
    _, firsts, members, sizes = np.unique(bundles, return_index=True, return_inverse=True, return_counts=True)
    places = np.empty(len(firsts))
    for stratum in np.unique(strata[firsts]):
        mine = rng.permutation(np.flatnonzero(strata[firsts] == stratum))
        places[mine] = (np.arange(len(mine)) + rng.random()) / len(mine)
        places[mine[-1]] = 2
    order = np.argsort(places)
    parts, taken, spare = np.zeros(len(firsts), int), 0, int((places < 2).sum())
    for part, share in ((2, test), (1, validation)):
        if share:
            count = (
                int(np.searchsorted(sizes[order[taken:]].cumsum(), max(2, round(share * len(bundles))))) + 1
            )
            parts[order[taken : min(taken + count, spare)]] = part
            taken = min(taken + count, spare)
    return Split(*(np.flatnonzero(parts[members] == part) for part in range(3)))
