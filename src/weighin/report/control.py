"""Tighten or relax: each factor's figures, and the suggestion that they support."""

from dataclasses import dataclass
from typing import Literal

from weighin.measures.control import Leeway, held_steady, tolerance_range
from weighin.report.factors import Factor
from weighin.report.view import View

Advice = Literal["tighten", "within", "keep", "offsets", "relax", "undecided"]

# Closer control is advised for an input whose steadying removes 5% of the target's spread, once rounded.
_WORTH = 0.045


@dataclass(frozen=True)
class Control:
    """`removed` is the part of the target's spread that goes when the members are held at `setting`.

    `leeways` has one entry for each member, and is empty with no tolerance or when the advice is "undecided".
    """

    factor: Factor
    setting: tuple[float, ...]
    removed: float
    leeways: tuple[Leeway, ...]
    advice: Advice

    @property
    def repays(self) -> bool:
        return self.removed >= _WORTH


def controls(view: View, tolerance: float | None) -> list[Control]:
    """Those that count come first, by the spread that they remove. `view` is of numbers, or of one class."""
    each = (_control(view, factor, tolerance) for factor in view.factors)
    return sorted(each, key=lambda control: (not control.factor.counts, -control.removed))


def _control(view: View, factor: Factor, tolerance: float | None) -> Control:
    model, values, output = view.target.model, view.target.values, view.outputs[0]
    steady = held_steady(model, values, factor.members, output=output, unexplained=view.error**2)
    leeways: tuple[Leeway, ...] = ()
    advice: Advice = "undecided"
    if not _is_open(view, factor, tolerance):
        if tolerance is not None:
            leeways = tolerance_range(model, values, factor.members, tolerance, output=output)
        advice = _advice(factor, steady.share, leeways)
    return Control(factor, steady.setting, steady.share, leeways, advice)


def _is_open(view: View, factor: Factor, tolerance: float | None) -> bool:
    """The model ignores an input with no evidence, so only its interval can say that it is harmless.

    The ends of an input's range lie about two standard deviations out, where its effect is doubled.
    """
    if view.failed or factor.counts or not view.tested:
        return view.failed
    return not (view.is_negligible(factor) if tolerance is None else 2 * factor.high <= tolerance)


def _advice(factor: Factor, removed: float, leeways: tuple[Leeway, ...]) -> Advice:
    if not factor.counts or (leeways and all(one.low_is_edge and one.high_is_edge for one in leeways)):
        return "relax"
    if removed >= _WORTH:
        return "tighten"
    if removed <= -_WORTH:
        return "offsets"
    return "within" if leeways else "keep"
