"""The rows of a ranking: an input that stands alone, or a group listed once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from weighin.pipeline.findings import INTERCHANGEABLE, MATTERS, Findings, Verdicts
from weighin.report.blocks import Number
from weighin.report.words import Words, percent

# A group with a longer label goes by its first member.
_LONGEST = 56


@dataclass(frozen=True)
class Factor:
    """`members` are positions among the inputs. `share` is in percent, and a group's is its members' sum."""

    name: str
    members: tuple[int, ...]
    verdict: str
    effect: float
    low: float
    high: float
    share: float
    p_value: float
    rank: int
    tied: bool

    @property
    def counts(self) -> bool:
        """Whether it is ranked. A model judged without targets has shares but no verdicts."""
        return self.share > 0 or self.verdict in (MATTERS, INTERCHANGEABLE)

    @property
    def is_group(self) -> bool:
        return len(self.members) > 1

    @property
    def rank_cell(self) -> Number | str:
        return Number(self.rank, f"{'=' * self.tied}{self.rank}") if self.rank else ""

    @property
    def share_cell(self) -> Number:
        return Number(self.share, percent(self.share / 100, 1), self.share / 100)


def factors_of(verdicts: Verdicts, names: Sequence[str], say: Words) -> list[Factor]:
    """Largest share first; then those with no evidence, the one that could be largest first."""
    together: dict[str | int, list[int]] = {}
    for position, group in enumerate(verdicts.group):
        together.setdefault(group or position, []).append(position)
    ranks = Counter(int(verdicts.rank[members[0]]) for members in together.values())
    factors = []
    for key, members in together.items():
        first = max(members, key=lambda position: verdicts.share[position])
        rank = int(verdicts.rank[first])
        factors.append(
            Factor(
                name=_name(str(key), [names[position] for position in members], say),
                members=tuple(members),
                verdict=verdicts.verdict[first],
                effect=float(verdicts.effect[first]),
                low=float(verdicts.effect_low[first]),
                high=float(verdicts.effect_high[first]),
                share=float(verdicts.share[members].sum()),
                p_value=float(verdicts.p_value[first]),
                rank=rank,
                tied=rank > 0 and ranks[rank] > 1,
            )
        )
    return sorted(factors, key=lambda one: (-one.share, not one.counts, -one.high if one.high > 0 else 0))


def overall_factors(findings: Findings, say: Words) -> list[Factor]:
    """Each target has groups of its own. Overall, inputs are one group when no target tells them apart."""
    names, tables = findings.inputs, [target.verdicts for target in findings.targets]
    together: dict[tuple[str, ...], list[int]] = {}
    for position in range(len(names)):
        labels = tuple(one.group[position] for one in tables)
        if any(labels) and all(
            label or not one.share[position] for label, one in zip(labels, tables, strict=True)
        ):
            together.setdefault(labels, []).append(position)
    groups = [""] * len(names)
    for labels, members in together.items():
        exact = [
            label
            for label, one in zip(labels, tables, strict=True)
            if label and one.group.count(label) == len(members)
        ]
        for position in members:
            groups[position] = exact[0] if exact else " + ".join(names[at] for at in members)
    return factors_of(replace(findings.overall, group=tuple(groups)), names, say)


def _name(group: str, members: Sequence[str], say: Words) -> str:
    if len(members) == 1:
        return members[0]
    return group if len(group) <= _LONGEST else say("answer.group_of", name=members[0], count=len(members))


def verdict_text(verdict: str, say: Words) -> str:
    return say(f"verdict.{verdict.replace(' ', '_') or 'untested'}")
