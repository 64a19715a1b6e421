"""The moves of a floating search (Pudil, Novovičová and Kittler 1994): add, remove and swap inputs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats
from weighin.selection.guide import Guide
from weighin.selection.prospects import Prospects
from weighin.selection.sample import Members, Sample

_SHORT_LIST = 3
_MOST_SWAPS = 8
# The fall in cost that a new set must bring, beyond what a little more training would.
_MARGIN = 0.5
# A swap that is foretold to raise the cost by this much is not tried.
_HOPELESS = 15.0
# A stand-in makes up this much of what is lost without the input, which must be more than chance.
_RESTORED, _LEAST_LOSS = 0.9, 5.0

Guides = Mapping[int, Guide]
"""The best guide found for each number of inputs."""


@dataclass(frozen=True, eq=False)
class Search:
    """Every set holds the `forced` inputs."""

    sample: Sample
    forced: Members
    rng: np.random.Generator

    def forward(self, guides: Guides, favourites: Members) -> Guides:
        """With a guide for one more input than before. `favourites` is another opinion of the best set."""
        size = len(favourites)
        best = self._added(guides[size - 1], favourites) if guides else self._first()
        # Units that had no use among fewer inputs have died, so a new start can do better.
        for members in dict.fromkeys([best.members, favourites]):
            best = self._winner(best, Guide.fresh(self.sample, members, self.rng).trained(best.cost))
        return {**guides, size: self._swapped(best)}

    def backward(self, guides: Guides) -> Guides:
        """Down from the largest set, then up again from any set that this has changed.

        Inputs that are only of use together, such as two bands through their difference, stay together
        on the way down although neither would be added first.
        """
        found, sizes = dict(guides), sorted(guides)
        for size in reversed(sizes[:-1]):
            sets = self._removals(found[size + 1])
            if sets[0] != found[size].members:
                reduced = _best(found[size + 1].moved(self.sample, members) for members in sets)
                found[size] = self._challenged(found[size], reduced)
        for size in sizes[1:]:
            if found[size - 1].members != guides[size - 1].members:
                found[size] = self._challenged(found[size], self._added(found[size - 1]))
        return found

    def stand_ins(self, guide: Guide, member: int, most: int) -> list[int]:
        """The inputs that could take a member's place, the best first."""
        others = _without(guide.members, member)
        loss = guide.moved(self.sample, others).trained().cost - guide.cost
        if loss < _LEAST_LOSS + guide.column_price:
            return []
        limit = guide.cost + (1 - _RESTORED) * loss
        costs = {
            other: guide.moved(self.sample, _with(others, other)).trained(limit).cost
            for other in _lowest(Prospects(self.sample, guide).swaps(member), most)
        }
        return sorted((other for other in costs if costs[other] <= limit), key=costs.__getitem__)

    def swaps(self, guides: Sequence[Guide], tried: set[Members], each: int) -> dict[Members, float]:
        """Untried sets with one input swapped, and the mean change that guides of one set foretell for them.

        They are the best `each` for each member, with the best of all first.
        """
        prospects, members, changes = [Prospects(self.sample, one) for one in guides], guides[0].members, {}
        for member in self._free(guides[0]):
            swaps = np.mean([one.swaps(member) for one in prospects], axis=0)
            for other in _lowest(swaps, each):
                changes[_with(_without(members, member), other)] = float(swaps[other])
        untried = sorted(changes.keys() - tried, key=lambda members: (changes[members], members))
        return {members: changes[members] for members in untried}

    def _first(self) -> Guide:
        sets = [self.forced] if self.forced else [(at,) for at in _lowest(-_alone(self.sample), _SHORT_LIST)]
        return _best(Guide.fresh(self.sample, members, self.rng) for members in sets)

    def _added(self, guide: Guide, favourites: Members = ()) -> Guide:
        hinted = [at for at in favourites if at not in guide.members][:1]
        listed = dict.fromkeys([*_lowest(Prospects(self.sample, guide).additions, _SHORT_LIST), *hinted])
        return _best(guide.moved(self.sample, _with(guide.members, at)) for at in listed)

    def _removals(self, guide: Guide) -> list[Members]:
        listed = sorted(self._free(guide), key=Prospects(self.sample, guide).removal)[:_SHORT_LIST]
        return [_without(guide.members, at) for at in listed]

    def _challenged(self, holder: Guide, challenger: Guide) -> Guide:
        if challenger.members != holder.members:
            challenger = self._swapped(challenger)
        return self._winner(holder, challenger)

    def _winner(self, holder: Guide, challenger: Guide) -> Guide:
        """A challenger may owe its lead to luckier training, so the holder's inputs get its weights too."""
        if _better(holder, challenger) is holder or holder.members == challenger.members:
            return _better(holder, challenger)
        return _better(challenger.moved(self.sample, holder.members).trained(challenger.cost), challenger)

    def _swapped(self, guide: Guide) -> Guide:
        tried = {guide.members}
        for _ in range(_MOST_SWAPS):
            for members in self._promising_swaps(guide, tried):
                tried.add(members)
                guide = self._winner(guide, guide.moved(self.sample, members).trained(guide.cost))
                if guide.members == members:
                    break
            else:
                break
        return guide

    def _promising_swaps(self, guide: Guide, tried: set[Members]) -> list[Members]:
        changes = self.swaps([guide], tried, 2)
        return [members for members in list(changes)[:_SHORT_LIST] if changes[members] < _HOPELESS]

    def _free(self, guide: Guide) -> list[int]:
        return [member for member in guide.members if member not in self.forced]


def by_association(sample: Sample) -> list[int]:
    """The inputs, from the one that tells most about the target by itself."""
    return list(map(int, np.argsort(-_alone(sample), kind="stable")))


def _alone(sample: Sample) -> Floats:
    """For each input, the target's variance between bins of one of its columns, less that due to chance."""
    bins = int(np.clip(np.sqrt(sample.rows) / 2, 3, 16))
    targets = sample.targets - sample.targets.mean(axis=0)
    ordered = np.sort(sample.columns, axis=0)
    edges = ordered[np.arange(1, bins) * sample.rows // bins]
    codes = np.sum([sample.columns > edge for edge in (ordered[0], *edges)], axis=0, dtype=np.int8)
    between, chance = np.zeros(len(sample.owners)), (targets**2).sum() / sample.rows
    for code in range(bins + 1):
        inside = (codes == code).astype(np.float32)
        counts = inside.sum(axis=0)
        between += ((targets.T @ inside) ** 2).sum(axis=0) / np.maximum(counts, 1) - chance * (counts > 0)
    return np.bincount(sample.owners, between + chance).astype(float)


def _best(starts: Iterable[Guide]) -> Guide:
    first, *others = starts
    best = first.trained()
    for start in others:
        best = _better(best, start.trained(best.cost))
    return best


def _better(holder: Guide, challenger: Guide) -> Guide:
    return challenger if challenger.cost < holder.cost - _MARGIN else holder


def _lowest(changes: Floats, count: int) -> list[int]:
    return [int(at) for at in np.argsort(changes, kind="stable")[:count] if np.isfinite(changes[at])]


def _with(members: Members, other: int) -> Members:
    return tuple(sorted((*members, other)))


def _without(members: Members, member: int) -> Members:
    return tuple(at for at in members if at != member)
