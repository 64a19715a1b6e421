"""Decide which inputs the held-out rows support: alone where the data allow it, else as a group."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from weighin.arrays import Flags, Floats
from weighin.inference.groups import BEYOND_DOUBT, CLOSE, form_groups
from weighin.inference.held_out import Evidence
from weighin.inference.units import FALSE_DISCOVERY_RATE, Members, Tester, Unit
from weighin.tasks import Runner


@dataclass(frozen=True, eq=False)
class Support:
    """Every input is in exactly one of `units`; `confirmed` says which units matter."""

    units: tuple[Unit, ...]
    confirmed: Flags

    @classmethod
    def untested(cls, inputs: int, classes: int) -> "Support":
        """With no target to test against, every input counts."""
        nothing = Evidence.none(classes)
        return cls(tuple(Unit((at,), nothing, nothing, {}) for at in range(inputs)), np.ones(inputs, bool))

    @property
    def matters(self) -> list[Unit]:
        return [unit for unit, confirmed in zip(self.units, self.confirmed, strict=True) if confirmed]


def benjamini_hochberg(p_values: Floats) -> Flags:
    """Which p-values are discoveries at the false discovery rate (Benjamini and Hochberg 1995)."""
    ordered = np.sort(p_values)
    passing = ordered[ordered <= FALSE_DISCOVERY_RATE * np.arange(1, len(ordered) + 1) / len(ordered)]
    return p_values <= float(passing.max(initial=-1))


def find_support(tester: Tester, named_groups: list[Members], runner: Runner, predictive: bool) -> Support:
    """Test each input and named group, then group those that the model needs but that have stand-ins."""
    count = len(tester.replacer.encoding.inputs)
    named = {member for members in named_groups for member in members}
    starts = [*named_groups, *((position,) for position in range(count) if position not in named)]
    busy = [members for members in starts if tester.read.intersection(members)]
    tested = dict(zip(busy, runner.map("test", _test, busy, tester, heavy=tester.replacer.tall), strict=True))
    units = [tested.get(members) or tester.test(members) for members in starts]
    if not predictive:
        return Support(tuple(units), np.zeros(len(units), bool))
    wide = count > len(tester.replacer.values)
    passed = compress(units, benjamini_hochberg(np.array([unit.evidence.p_value for unit in units])))
    alone = [unit for unit in passed if _stands_alone(unit, wide)]
    confirmed = form_groups(tester, units, alone, named, runner)
    taken = {member for unit in confirmed for member in unit.members}
    others = [unit for unit in units if unit.members[0] not in taken]
    # Groups count as discoveries too. And with no twin left to hide, the usual evidence is enough.
    p_values = [1.0 if unit.curved or unit.twinned else unit.evidence.p_value for unit in others]
    late = benjamini_hochberg(np.array([*p_values, *[0.0] * len(confirmed)]))[: len(others)]
    return Support((*confirmed, *others), np.concatenate([np.ones(len(confirmed), bool), late]))


def _test(members: Members, tester: Tester) -> Unit:
    return tester.test(members)


def _stands_alone(unit: Unit, wide: bool) -> bool:
    """A lucky twin would hide the real driver, so an input with a close stand-in needs stronger evidence.

    The little that is left of an input means nothing when it is the error of a curve, or of a plane chosen
    from more inputs than there are rows.
    """
    if len(unit.members) > 1 or (unit.unexplained > CLOSE and not unit.curved and not unit.twinned):
        return True
    if (unit.curved or wide) and unit.unexplained < 0.02:
        return False
    if unit.curved or unit.unexplained < 0.005:
        return unit.evidence.p_value < BEYOND_DOUBT
    return unit.evidence.p_value < (1e-4 if unit.twinned else 0.002)
