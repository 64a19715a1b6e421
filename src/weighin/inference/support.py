"""Decide which inputs the held-out rows support: alone where the data allow it, else as a group."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Flags, Floats
from weighin.inference.held_out import Evidence, HeldOut
from weighin.inference.replacement import Dependence, Replacer
from weighin.tasks import Runner, generator

FALSE_DISCOVERY_RATE = 0.05
NEAR_COPY = 0.95
_CLOSE = 1 - NEAR_COPY**2
_BEYOND_DOUBT = 1e-5
_MANY = 6

Members = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Unit:
    """An input, or a group tested as one. `reliance` is its evidence when the other inputs are ignored."""

    members: Members
    evidence: Evidence
    reliance: Evidence
    dependences: dict[int, Dependence]

    @property
    def unexplained(self) -> float:
        return min((dependence.unexplained for dependence in self.dependences.values()), default=1.0)

    @property
    def curved(self) -> bool:
        """Whether it is mostly a curved function of other inputs.

        What is left of it may then be the error of our model of that function, and not its own news.
        """
        return any(
            dependence.unexplained < min(0.15, dependence.unexplained_linearly / 3)
            for dependence in self.dependences.values()
        )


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


@dataclass(frozen=True, eq=False)
class Tester:
    """`read` holds the inputs that the models look at; the others cannot change a prediction."""

    held_out: HeldOut
    replacer: Replacer
    read: frozenset[int]
    seed: int

    def test(self, members: Members) -> Unit:
        held_out, replacer = self.held_out, self.replacer
        read = [member for member in members if member in self.read]
        nothing = Evidence.none(held_out.targets.shape[1] * held_out.classes)
        if not read:
            return Unit(members, nothing, nothing, {})
        rng = generator(self.seed, 3, members[0], len(members))
        reliance = held_out.test(read, *replacer.free(read, held_out.draws, rng))
        if reliance.p_value > 2 * FALSE_DISCOVERY_RATE:
            return Unit(members, reliance, reliance, {})
        # In a spectrum or a large group, planes leave too little for a network to be worth its time.
        quick = len(read) > _MANY or np.count_nonzero(replacer.correlations(read[:1]) > 0.99) > _MANY
        dependences = {member: replacer.dependence(member, members, rng, quick) for member in read}
        if not any(dependence.parents for dependence in dependences.values()):
            return Unit(members, reliance, reliance, dependences)
        if all(dependence.unexplained < 1e-5 for dependence in dependences.values()):
            return Unit(members, nothing, reliance, dependences)
        evidence = held_out.test(read, *replacer.conditional(dependences, held_out.draws, rng))
        return Unit(members, evidence, reliance, dependences)


def benjamini_hochberg(p_values: Floats) -> Flags:
    """Which p-values are discoveries at the false discovery rate (Benjamini and Hochberg 1995)."""
    ordered = np.sort(p_values)
    passing = ordered[ordered <= FALSE_DISCOVERY_RATE * np.arange(1, len(ordered) + 1) / len(ordered)]
    return p_values <= passing.max(initial=-1)


def find_support(tester: Tester, named_groups: list[Members], runner: Runner, predictive: bool) -> Support:
    """Test each input and named group, then group those that the model needs but that have stand-ins."""
    count = len(tester.replacer.encoding.inputs)
    named = {member for members in named_groups for member in members}
    starts = [*named_groups, *((position,) for position in range(count) if position not in named)]
    busy = [members for members in starts if tester.read.intersection(members)]
    tested = dict(zip(busy, runner.map("test", _test, busy, tester), strict=True))
    units = [tested.get(members) or tester.test(members) for members in starts]
    if not predictive:
        return Support(tuple(units), np.zeros(len(units), bool))
    passed = benjamini_hochberg(np.array([unit.evidence.p_value for unit in units]))
    confirmed = [unit for unit, passes in zip(units, passed, strict=True) if passes and _stands_alone(unit)]
    doubtful = [unit for unit in units if unit not in confirmed and _has_stand_ins(unit, count)]
    for unit in sorted(doubtful, key=lambda unit: -unit.reliance.change):
        if named.intersection(unit.members) or any(unit.members[0] in other.members for other in confirmed):
            continue
        group = _widen(tester, unit, confirmed, named, {other.members[0] for other in doubtful})
        if group:
            confirmed = [other for other in confirmed if other.members[0] not in group.members] + [group]
    taken = {member for unit in confirmed for member in unit.members}
    others = [unit for unit in units if unit.members[0] not in taken]
    return Support((*confirmed, *others), np.arange(len(confirmed) + len(others)) < len(confirmed))


def _test(members: Members, tester: Tester) -> Unit:
    return tester.test(members)


def _stands_alone(unit: Unit) -> bool:
    """A lucky twin would hide the real driver, so an input with a close stand-in needs stronger evidence."""
    if len(unit.members) > 1:
        return True
    if unit.curved:
        return unit.unexplained > 0.02 and unit.evidence.p_value < _BEYOND_DOUBT
    return unit.unexplained > _CLOSE or unit.evidence.p_value < (
        0.002 if unit.unexplained > 0.005 else _BEYOND_DOUBT
    )


def _has_stand_ins(unit: Unit, count: int) -> bool:
    """The more plainly the model needs an input, the looser the dependence that may explain a failed test."""
    needed = unit.reliance.p_value
    return (needed < 0.02 and unit.unexplained < 0.35) or (needed < 1e-3 / count and unit.unexplained < 0.8)


def _widen(
    tester: Tester, unit: Unit, confirmed: list[Unit], named: set[int], doubtful: set[int]
) -> Unit | None:
    """Add an input's stand-ins to it, step by step, until the group passes the test or has no more."""
    count = len(tester.replacer.encoding.inputs)
    home = {member: other for other in confirmed for member in other.members}
    for _ in range(8):
        joining = _stand_ins(tester, unit, home, doubtful) - named
        if not joining:
            return None
        joining |= {member for other in joining if other in home for member in home[other].members}
        unit = tester.test(tuple(sorted(joining.union(unit.members))))
        level = FALSE_DISCOVERY_RATE * min((len(home) + len(unit.members)) / count, 0.5)
        if unit.evidence.p_value <= level:
            return unit
        if not _has_stand_ins(unit, count):
            return None
    return None


def _stand_ins(tester: Tester, unit: Unit, home: dict[int, Unit], doubtful: set[int]) -> set[int]:
    """The main unconfirmed inputs that predict the unit's members, and their near copies.

    An input that the confirmed ones explain has none. A confirmed input joins only where the two cannot be
    told apart: a near copy of which the model uses both, or the source of a derived input that passed.
    """
    joining: set[int] = set()
    for member, dependence in unit.dependences.items():
        if not dependence.parents or dependence.unexplained > 0.8:
            continue
        pairs = zip(dependence.parents, dependence.strengths, strict=True)
        main = [parent for parent, strength in pairs if strength > 0.25 * dependence.strengths[0]]
        free = [parent for parent in main if parent not in home]
        alike = tester.replacer.correlations([member])[0]
        if dependence.unexplained >= _CLOSE:
            # A loose predictor stands in only if it resembles the input, or is itself needed and in doubt.
            joining.update([parent for parent in free if parent in doubtful or alike[parent] > 0.7][:1])
        else:
            joining.update(
                free, (parent for parent in main if parent in home and len(home[parent].members) > 1)
            )
            twin = main[0]
            close = alike[twin] > NEAR_COPY
            if twin in home and close and unit.reliance.change > home[twin].reliance.change / 3:
                joining.add(twin)
        if not joining and unit.curved and unit.evidence.p_value < _BEYOND_DOUBT:
            joining.add(main[0])
    if joining:
        copies = tester.replacer.correlations(sorted(joining.union(unit.members))).max(axis=0) > NEAR_COPY
        joining.update(int(position) for position in np.flatnonzero(copies) if position not in home)
    return joining.difference(unit.members)
