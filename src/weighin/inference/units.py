"""Test one input, or one group of inputs, given all the others."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Flags, Floats
from weighin.inference.dependence import Dependence
from weighin.inference.held_out import Evidence, HeldOut
from weighin.inference.replacement import Replacer
from weighin.tasks import Runner, generator

FALSE_DISCOVERY_RATE = 0.05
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
    def twinned(self) -> bool:
        """Whether it is one input that a single other predicts closely, with a correlation over about 0.9."""
        return len(self.members) == 1 and any(
            dependence.unexplained < 0.19 and len(dependence.main) == 1
            for dependence in self.dependences.values()
        )

    @property
    def curved(self) -> bool:
        """Whether it is mostly a curved function of other inputs.

        What is left of it may then be the error of our model of that function, and not its own news.
        """
        return any(
            dependence.unexplained < min(0.15, dependence.unexplained_linearly / 3)
            and len(dependence.main) <= 4
            for dependence in self.dependences.values()
        )


@dataclass(frozen=True, eq=False)
class Tester:
    """`read` holds the inputs that the models look at; the others cannot change a prediction."""

    held_out: HeldOut
    replacer: Replacer
    read: frozenset[int]
    seed: int

    def test(self, members: Members, runner: Runner | None = None) -> Unit:
        """A `runner` shares out the networks of a group's members."""
        held_out, replacer = self.held_out, self.replacer
        read = [member for member in members if member in self.read]
        nothing = Evidence.none(held_out.targets.shape[1] * held_out.classes)
        if not read:
            return Unit(members, nothing, nothing, {})
        rng = generator(self.seed, 3, members[0], len(members))
        reliance = self._weigh(read, *replacer.free(read, held_out.draws, rng))
        if reliance.p_value > 2 * FALSE_DISCOVERY_RATE:
            return Unit(members, reliance, reliance, {})
        # Planes are tried first. An input that fails against them needs no network to fail it, and in a
        # spectrum or a large group they leave too little for one to be worth its time.
        planes = {member: replacer.dependence(member, members, rng, quick=True) for member in read}
        unit = self._given_others(members, reliance, planes, rng)
        crowded = len(read) > _MANY or np.sum(replacer.correlations(read[:1]) > 0.99) > _MANY
        categories = all(replacer.encoding.inputs[member].levels for member in read)
        if crowded or categories or unit.evidence.p_value > 4 * FALSE_DISCOVERY_RATE:
            return unit
        tasks = list(zip(read, rng.spawn(len(read)) if len(read) > 1 else [rng], strict=True))
        if runner and len(tasks) > 1:
            curves = runner.map("group", _curve, tasks, replacer, members)
        else:
            curves = [_curve(task, replacer, members) for task in tasks]
        return self._given_others(members, reliance, dict(zip(read, curves, strict=True)), rng)

    def _given_others(
        self,
        members: Members,
        reliance: Evidence,
        dependences: dict[int, Dependence],
        rng: np.random.Generator,
    ) -> Unit:
        read, replacer = list(dependences), self.replacer
        if not any(dependence.informative for dependence in dependences.values()):
            evidence = reliance
        elif all(dependence.unexplained < 1e-5 for dependence in dependences.values()):
            evidence = Evidence.none(len(reliance.class_p_values))
        else:
            evidence = self._weigh(read, *replacer.conditional(dependences, self.held_out.draws, rng))
        return Unit(members, evidence, reliance, dependences)

    def _weigh(self, read: list[int], replacements: Floats, usable: Flags) -> Evidence:
        one, news = self.replacer.encoding.inputs[read[0]], None
        if len(read) == 1 and not one.levels:
            news = (one.encode(self.replacer.values[:, read[0]]) - one.encode(replacements[..., 0]))[..., 0]
        return self.held_out.test(read, replacements, usable, news)


def _curve(task: tuple[int, np.random.Generator], replacer: Replacer, members: Members) -> Dependence:
    member, rng = task
    return replacer.dependence(member, members, rng, quick=False)
