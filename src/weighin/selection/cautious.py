"""The cautious choice: the inputs that best reproduce a ridge regression on all of them.

With few rows and many inputs, the set that fits the target best owes much of its fit to chance. The ridge
fit has averaged that noise away, so a set that imitates it holds up better (Piironen, Paasiniemi and Vehtari
2020).
"""

import math

import numpy as np

from weighin.arrays import Floats
from weighin.selection.guide import Guide
from weighin.selection.sample import Members, Sample
from weighin.selection.search import Guides, Search

# The share of the ridge that a set bears itself. It keeps out inputs whose large weights merely cancel.
_OWN_RIDGE = 0.2
_MOST_SWEEPS = 5
# However few the other sets, a guide can gain this much by the luck of its training.
_LEAST_LEAD = 10.0


def cautious(search: Search, guides: Guides) -> Guides:
    """For each size the cautious set, unless the search's leads by more than the best of so many would."""
    sample, imitation, found = search.sample, _Imitation(search.sample), dict(guides)
    members = search.forced
    for size, guide in sorted(guides.items()):
        members = imitation.grown(members, search.forced, size)
        if others := len(set(guide.members) - set(members)):
            sets = math.comb(sample.inputs - size, others) * math.comb(size, others)
            bar = guide.cost + max(math.log(sets), _LEAST_LEAD)
            starts = guide.moved(sample, members), Guide.fresh(sample, members, search.rng)
            rival = min((start.trained(bar) for start in starts), key=lambda one: one.cost)
            if rival.cost < bar:
                found[size] = rival
    return found


class _Imitation:
    def __init__(self, sample: Sample) -> None:
        self._sample, self._columns = sample, sample.columns.astype(float)
        self._wanted, ridge = _ridge_fit(self._columns, sample.targets - sample.targets.mean(axis=0))
        self._squares, self._ridge = np.vecdot(self._columns.T, self._columns.T), _OWN_RIDGE * ridge
        self._products: dict[int, Floats] = {}

    def grown(self, members: Members, forced: Members, size: int) -> Members:
        """`members` with more inputs up to `size`, each then swapped for a better one while there is any."""
        chosen = list(members)
        while len(chosen) < size:
            chosen.append(self._best_addition(chosen))
        for _ in range(_MOST_SWEEPS):
            before = chosen.copy()
            for at, member in enumerate(before):
                if member not in forced:
                    chosen[at] = self._best_addition(chosen[:at] + chosen[at + 1 :])
            if chosen == before:
                break
        return tuple(sorted(chosen))

    def _best_addition(self, members: list[int]) -> int:
        """A category's columns are judged one by one, and their gains summed."""
        which = self._sample.columns_of(tuple(members)).tolist()
        for column in set(which) - self._products.keys():
            self._products[column] = self._columns[:, column] @ self._columns
        products = np.reshape([self._products[column] for column in which], (len(which), len(self._squares)))
        slopes = np.linalg.solve(products[:, which] + self._ridge * np.eye(len(which)), products)
        lengths = np.maximum(self._squares - (products * slopes).sum(axis=0), 0) + self._ridge
        left = self._wanted - slopes.T @ self._wanted[which]
        gains = np.bincount(self._sample.owners, (left**2).sum(axis=1) / lengths)
        gains[members] = -1
        return int(gains.argmax())


def _ridge_fit(columns: Floats, targets: Floats) -> tuple[Floats, float]:
    """The products (columns x outputs) with the fit whose ridge is likeliest, and that ridge."""
    if len(columns) < columns.shape[1]:
        squares, rows = np.linalg.eigh(columns @ columns.T)
        axes = columns.T @ rows / np.sqrt(np.maximum(squares, 1e-12 * squares[-1] + 1e-30))
    else:
        squares, axes = np.linalg.eigh(columns.T @ columns)
    squares, along, whole = np.maximum(squares, 0), axes.T @ (columns.T @ targets), np.sum(targets**2)
    ridges = (squares[-1] + 1e-30) * np.logspace(-10, 1, 45)[:, None]
    left = np.maximum(
        whole - ((along**2).sum(axis=1) / (squares + ridges)).sum(axis=1), 1e-12 * whole + 1e-300
    )
    costs = (len(columns) - 1) * np.log(left) + np.log1p(squares / ridges).sum(axis=1)
    ridge = float(ridges[np.argmin(costs), 0])
    return axes @ (along * (squares / (squares + ridge))[:, None]), ridge
