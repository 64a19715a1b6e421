"""Turn tests and effects into the columns of the result table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.inference.effects import Effect, direction, slope_noise, total_effect, with_total
from weighin.inference.folds import Folds
from weighin.inference.replacement import Replacer
from weighin.inference.support import Support, benjamini_hochberg
from weighin.inference.units import Members
from weighin.model.model import Predictor
from weighin.pipeline.findings import INTERCHANGEABLE, MATTERS, NO_EVIDENCE, Verdicts
from weighin.tasks import Runner, generator

_Z = 1.96


@dataclass(frozen=True, eq=False)
class Measurer:
    """Reads effects off `model`, and bounds for unconfirmed inputs off `full_model`.

    `noise` is each input's `slope_noise`, and `spread` the target's standard deviation: both for each output
    and, last, for all together. With no target, `noise` is zero.
    """

    model: Predictor
    full_model: Predictor
    replacer: Replacer
    noise: Floats
    spread: Floats
    seed: int

    @classmethod
    def of(
        cls,
        model: Predictor,
        full_model: Predictor,
        replacer: Replacer,
        observed: Floats | None,
        predicted: Floats,
        folds: Folds,
        seed: int,
    ) -> "Measurer":
        if observed is None:
            size = predicted.shape[1] + 1
            return cls(
                model,
                full_model,
                replacer,
                np.zeros((len(replacer.encoding.inputs), size)),
                np.full(size, np.inf),
                seed,
            )
        targets = model.target.encode(observed) if model.target.classes else observed
        noise = slope_noise(replacer, targets - predicted, folds.block)
        return cls(model, full_model, replacer, noise, np.sqrt(with_total(targets.var(axis=0))), seed)


@dataclass(frozen=True, eq=False)
class _Measured:
    effect: Effect
    directions: Floats


def judge(
    measurer: Measurer, support: Support, names: dict[Members, str], runner: Runner, tested: bool = True
) -> tuple[Verdicts, tuple[Verdicts, ...]]:
    """The verdicts overall and for each class. `names` are those that the user gave to groups."""
    pairs = zip(support.units, support.confirmed.tolist(), strict=True)
    tasks = [(unit.members, confirmed) for unit, confirmed in pairs if confirmed or unit.reliance.change > 0]
    outcomes = runner.map("measure", _measure, tasks, measurer, heavy=measurer.replacer.tall)
    measured = {members: one for (members, _), one in zip(tasks, outcomes, strict=True)}
    table = _Table(measurer, support, measured, names, tested)
    classes = measurer.model.target.classes
    overall = table.verdicts(
        -1, np.array([unit.evidence.p_value for unit in support.units]), support.confirmed
    )
    by_class = []
    for at in range(len(classes)):
        p_values = np.array([unit.evidence.class_p_values[at] for unit in support.units])
        confirmed = support.confirmed.copy()
        if tested and len(classes) > 2 and confirmed.any():
            confirmed[support.confirmed] = benjamini_hochberg(p_values[support.confirmed])
        by_class.append(table.verdicts(at, p_values, confirmed))
    return overall, tuple(by_class)


def _measure(task: tuple[Members, bool], measurer: Measurer) -> _Measured:
    members, confirmed = task
    model, replacer = measurer.model if confirmed else measurer.full_model, measurer.replacer
    effect = total_effect(
        model, replacer, members, generator(measurer.seed, 5, members[0]), rough=not confirmed
    )
    directions = np.full((len(members), len(model.target.outputs) + 1), np.nan)
    numbers = [member for member in members if not replacer.encoding.inputs[member].levels]
    for member in numbers if confirmed else ():
        companions = [other for other in numbers if other != member]
        directions[members.index(member), :-1] = direction(model, replacer.values, member, companions)
    # Classes have no direction together, unless they are no and yes.
    if model.target.classes in ((), (0, 1)):
        directions[:, -1] = directions[:, -2]
    return _Measured(effect, directions)


class _Table:
    def __init__(
        self,
        measurer: Measurer,
        support: Support,
        measured: dict[Members, _Measured],
        names: dict[Members, str],
        tested: bool,
    ) -> None:
        self.measurer, self.support, self.measured, self.tested = measurer, support, measured, tested
        inputs = measurer.replacer.encoding.names
        self.unit_of = np.empty(len(inputs), int)
        for at, unit in enumerate(support.units):
            self.unit_of[list(unit.members)] = at
        self.labels = [names.get(unit.members) or _label(unit.members, inputs) for unit in support.units]
        self.sizes = np.array([len(unit.members) for unit in support.units])
        alone = measurer.replacer.own_shares()
        self.own = np.array(
            [unit.unexplained if unit.dependences else alone[unit.members[0]] for unit in support.units]
        )

    def verdicts(self, output: int, p_values: Floats, confirmed: Flags) -> Verdicts:
        units, of = self.support.units, self.unit_of
        size, rows, fits = np.zeros((3, len(units)))
        directions = np.full(len(of), np.nan)
        for at, unit in enumerate(units):
            if one := self.measured.get(unit.members):
                size[at], rows[at], fits[at] = (
                    part[output] for part in (one.effect.size, one.effect.from_rows, one.effect.from_fits)
                )
                if confirmed[at]:
                    directions[list(unit.members)] = one.directions[:, output]
        noise = self.measurer.noise[[unit.members[0] for unit in units], output] / np.maximum(
            self.own, np.where(confirmed, 0.1, 0.01)
        )
        # Much of the jackknife's variance is the luck of each start, which the mean of the networks lacks.
        reach = _Z * np.sqrt(rows + np.maximum(noise, fits / 2))
        # A network drops an effect under about twice its standard error, so one that size may be there.
        high = np.where(confirmed, size + reach, np.maximum(size, 2 * np.sqrt(noise)) + reach)
        high = np.where(confirmed, high, np.minimum(high, self.measurer.spread[output]))
        effect = np.where(confirmed, size, 0.0)
        low = np.maximum(effect - reach, 0)
        share = 100 * effect / (effect.sum() or 1) / self.sizes
        words = np.where(confirmed, np.where(self.sizes > 1, INTERCHANGEABLE, MATTERS), NO_EVIDENCE)
        return Verdicts(
            verdict=tuple(words[of].tolist()) if self.tested else ("",) * len(of),
            effect=effect[of],
            effect_low=low[of],
            effect_high=high[of],
            share=share[of],
            direction=directions,
            p_value=p_values[of] if self.tested else np.full(len(of), np.nan),
            group=tuple(self.labels[at] for at in of),
            rank=_ranks(effect, low, high)[of],
        )


def _label(members: Members, inputs: list[str]) -> str:
    names = [inputs[member] for member in members]
    if len(names) == 1:
        return ""
    return " + ".join(names) if len(names) <= 5 else f"{names[0]} … {names[-1]} ({len(names)})"


def _ranks(effect: Floats, low: Floats, high: Floats) -> Ints:
    """Ranks by effect. An input joins the rank above it when its interval overlaps all those in that rank."""
    ranks, rank, floor = np.zeros(len(effect), int), 0, np.inf
    for place, at in enumerate(np.argsort(-effect, kind="stable")[: np.count_nonzero(effect)], 1):
        if high[at] < floor:
            rank, floor = place, 0
        ranks[at], floor = rank, max(floor, low[at])
    return ranks


def pooled(tables: Sequence[Verdicts]) -> Verdicts:
    """Several targets as one: mean shares, the strongest verdict and the Bonferroni minimum p-value."""
    if len(tables) == 1:
        return tables[0]
    strength = {MATTERS: 0, INTERCHANGEABLE: 1}
    count = len(tables[0].verdict)
    best = [min(tables, key=lambda table: strength.get(table.verdict[at], 2)) for at in range(count)]
    share, empty = np.mean([table.share for table in tables], axis=0), np.full(count, np.nan)
    # A target that nothing predicts has no shares to give.
    share *= 100 / (share.sum() or 1)
    return Verdicts(
        verdict=tuple(table.verdict[at] for at, table in enumerate(best)),
        effect=empty,
        effect_low=empty,
        effect_high=empty,
        share=share,
        direction=empty,
        p_value=np.minimum(len(tables) * np.min([table.p_value for table in tables], axis=0), 1),
        group=tuple(table.group[at] for at, table in enumerate(best)),
        rank=_ranks(share, share, share),
    )
