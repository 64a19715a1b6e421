"""Find the groups of inputs that matter together but can stand in for one another.

An input that the model needs fails its own test when others predict it well. Its stand-ins are then added to
it, the closest first, until the group passes. So groups are no larger than the data demand, and an input
that nothing predicts is never grouped.
"""

from dataclasses import dataclass

import numpy as np

from weighin.inference.units import FALSE_DISCOVERY_RATE, Tester, Unit
from weighin.model.fitting import NEAR_COPY
from weighin.tasks import Runner

# An input with less than this share of its variance to itself has a close stand-in.
CLOSE = 1 - NEAR_COPY**2
BEYOND_DOUBT = 1e-5
_MOST_STEPS = 10


def form_groups(
    tester: Tester, units: list[Unit], confirmed: list[Unit], named: set[int], runner: Runner
) -> list[Unit]:
    """The `confirmed` units with the groups that pass added. Inputs in `named` groups stay where they are."""
    count = len(tester.replacer.encoding.inputs)
    doubtful = [unit for unit in units if unit not in confirmed and _in_doubt(unit, count)]
    home = {member: unit for unit in confirmed for member in unit.members}
    search = _Search(tester, runner, count, home, named, {unit.members[0] for unit in doubtful})
    for unit in sorted(doubtful, key=lambda unit: -unit.reliance.change):
        if unit.members[0] not in named and unit.members[0] not in home and (group := search.widen(unit)):
            home.update(dict.fromkeys(group.members, group))
    return list(dict.fromkeys(home.values()))


def _in_doubt(unit: Unit, count: int) -> bool:
    """The more plainly the model needs an input, the looser the dependence that may explain a failed test."""
    needed = unit.reliance.p_value
    return (needed < 0.02 and unit.unexplained < 0.35) or (needed < 1e-3 / count and unit.unexplained < 0.8)


@dataclass(frozen=True, eq=False)
class _Search:
    """`home` gives the unit of each input confirmed so far, and `doubtful` the inputs needed but in doubt."""

    tester: Tester
    runner: Runner
    count: int
    home: dict[int, Unit]
    named: set[int]
    doubtful: set[int]

    def widen(self, unit: Unit) -> Unit | None:
        start = unit
        for _ in range(_MOST_STEPS):
            joining = self._near_copies(unit) or self._free_stand_ins(unit)
            if not joining:
                break
            unit = self.tester.test(tuple(sorted(joining.union(unit.members))), self.runner)
            if self._passes(unit):
                return unit
            if not _in_doubt(unit, self.count):
                break
        twins = {member for twin in self._confirmed_twins(start) for member in self.home[twin].members}
        if not twins:
            return None
        joined = self.tester.test(
            tuple(sorted(twins.union(start.members, self._near_copies(start)))), self.runner
        )
        return joined if self._passes(joined) else None

    def _passes(self, unit: Unit) -> bool:
        share = min((len(self.home) + len(unit.members)) / self.count, 0.5)
        return unit.evidence.p_value <= FALSE_DISCOVERY_RATE * share

    def _free(self, position: int, unit: Unit) -> bool:
        return position not in self.home and position not in self.named and position not in unit.members

    def _near_copies(self, unit: Unit) -> set[int]:
        alike = self.tester.replacer.correlations(unit.members).max(axis=0)
        return {
            position for position in np.flatnonzero(alike > NEAR_COPY).tolist() if self._free(position, unit)
        }

    def _free_stand_ins(self, unit: Unit) -> set[int]:
        """Unconfirmed inputs that predict the members. An input that confirmed ones explain has none."""
        joining: set[int] = set()
        for member, dependence in unit.dependences.items():
            free = [parent for parent in dependence.main if self._free(parent, unit)]
            alike = self.tester.replacer.correlations([member])[0]
            if dependence.unexplained < CLOSE:
                joining.update([parent for parent in free if alike[parent] > 0.9] or free)
            elif dependence.unexplained < 0.8:
                # A loose predictor stands in only if it resembles the input, or is itself in doubt.
                joining.update(
                    [parent for parent in free if parent in self.doubtful or alike[parent] > 0.7][:1]
                )
        return joining

    def _confirmed_twins(self, unit: Unit) -> set[int]:
        """Confirmed inputs that the data cannot tell from this one after all.

        They are the groups that all but determine it, a near copy of which the model uses both, or the twin
        or source of an input that passed its test but may not stand alone.
        """
        ((member, dependence),) = unit.dependences.items()
        main = [parent for parent in dependence.main if parent in self.home and parent not in self.named]
        if not main:
            return set()
        twins = {
            parent for parent in main if len(self.home[parent].members) > 1 and dependence.unexplained < 0.02
        }
        copy = self.tester.replacer.correlations([member])[0, main[0]] > NEAR_COPY
        used = unit.reliance.change > self.home[main[0]].reliance.change / 3
        level = BEYOND_DOUBT if unit.curved else FALSE_DISCOVERY_RATE if unit.twinned else 0
        if (copy and used) or unit.evidence.p_value < level:
            twins.add(main[0])
        return twins
