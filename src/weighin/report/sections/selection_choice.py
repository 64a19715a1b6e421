"""What the reports on columns and on bands both say of a choice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from weighin.report.blocks import Block, Bullets, Cell, Figure, Heading, Number, Section, Table, Text
from weighin.report.figures.selection import draw_frequency, draw_path
from weighin.report.provenance import Provenance
from weighin.report.sections.fit import confusion_blocks
from weighin.report.sections.methods import REFERENCES, repeat_blocks
from weighin.report.words import Words, percent
from weighin.selection.findings import Choice, Score

_DRAWN = 25
_SEARCH = (
    "Pudil, P., Novovičová, J. and Kittler, J. (1994). Floating search methods in feature selection. "
    "Pattern Recognition Letters 15(11), 1119–1125."
)
_SIZE = (
    "Breiman, L., Friedman, J. H., Olshen, R. A. and Stone, C. J. (1984). Classification and Regression "
    "Trees. Wadsworth."
)


@dataclass(frozen=True, eq=False)
class ChoiceView:
    """`labels` is how each candidate is shown where there is room."""

    choice: Choice
    say: Words
    kind: Literal["inputs", "bands"]
    labels: Sequence[str]

    @property
    def classes(self) -> list[str]:
        return [str(label) for label in self.choice.model.target.classes]

    def answer(self, *further: str) -> Iterator[Block]:
        """`further` sentences follow the score."""
        choice, tell = self.choice, self._tell
        if not choice.chosen:
            yield Text(
                tell("nothing", score=self._text(choice.guess), full=self._text(choice.full_score)), "warning"
            )
            return
        if not choice.predictive:
            yield Text(tell("chance", guess=self._text(choice.guess)), "warning")
        names = self.say.join((self.labels[at] for at in choice.chosen), 12)
        headline = tell("headline", count=len(choice.chosen), total=len(choice.names), names=names)
        yield Text(headline, "headline" if choice.predictive else "plain")
        measure = tell("accuracy" if self.classes else "r2", score=self._with_error(choice.score))
        yield Text(self.say.sentences(tell("score", score=measure), *further, self._against_all()))
        yield self._chosen_table()
        yield Text(self.say.sentences(self._rule(), self._steadiness(), tell("not_causes")), "aside")

    def path_section(self) -> Section:
        choice, tell = self.choice, self._tell
        rows: list[list[Cell]] = [
            [len(step.members), *self._cells(step.score), self._list(step.members, 40) or tell("guess")]
            for step in choice.path
        ]
        rows.append(
            [len(choice.names), *self._cells(choice.full_score), tell("all", count=len(choice.names))]
        )
        columns = [tell("count"), self._measure, tell("error"), tell("best_set")]
        draw = partial(draw_path, choice=choice, counted=tell("count"), say=self.say)
        blocks: list[Block] = [
            Figure("path", tell("path_figure"), draw),
            Table(tell("path_title"), columns, rows, tell("path_caption"), shown=15),
        ]
        return Section(tell("path_title"), blocks)

    def frequency_section(self) -> Section:
        choice, tell = self.choice, self._tell
        kept = np.isin(np.arange(len(choice.names)), choice.chosen)
        order = [at for at in np.lexsort((-choice.frequency, ~kept)) if kept[at] or choice.frequency[at]]
        shown = order[:_DRAWN]
        draw = partial(
            draw_frequency,
            labels=[self.labels[at] for at in shown],
            frequency=choice.frequency[shown],
            kept=kept[shown],
            say=self.say,
        )
        rows: list[list[Cell]] = [
            [fold, self._list(np.flatnonzero(picks).tolist(), 40)]
            for fold, picks in enumerate(choice.picks, 1)
        ]
        caption = self.say.sentences(tell("frequency_figure"), self.say.first_of(len(shown), len(order)))
        blocks: list[Block] = [
            Figure("frequency", caption, draw),
            Table(tell("by_fold"), [tell("fold"), tell("its_choice")], rows),
        ]
        return Section(tell("frequency_title"), blocks if order else [])

    def confusion_section(self) -> Section:
        say = self.say
        blocks = confusion_blocks(self.choice.confusion, self.classes, say, "fit", say("selection.held_out"))
        return Section(say("selection.by_class"), blocks)

    def methods_section(self, holding_out: str, provenance: Provenance) -> Section:
        say, request = self.say, self.choice.request
        opening = self._tell(
            "methods.opening",
            total=len(self.choice.names),
            rows=len(self.choice.observed),
            version=dict(provenance.versions).get("weighin", ""),
            seed=request.seed,
        )
        text = say.sentences(
            opening,
            self._tell("methods.top", measure=request.by) if request.by else self._tell("methods.search"),
            "" if request.keep else self._tell("methods.size"),
            say("methods.training"),
            holding_out,
            self._tell("methods.nested"),
        )
        cited = [*REFERENCES["training"], "" if request.by else _SEARCH, "" if request.keep else _SIZE]
        references: list[Block] = [Heading(say("methods.references")), Bullets(sorted(filter(None, cited)))]
        return Section(say("methods.title"), [Text(text), *references, *repeat_blocks(provenance, say)])

    def _tell(self, key: str, **fields: object) -> str:
        """A message whose `things` and `thing` are inputs or bands."""
        nouns = {
            "things": self.say(f"selection.{self.kind}.many"),
            "thing": self.say(f"selection.{self.kind}.single"),
        }
        message = self.say(f"selection.{key}", **nouns, **fields)
        return message[:1].upper() + message[1:] if key == "thing" else message

    @property
    def _measure(self) -> str:
        return self.say("selection.accuracy_column") if self.classes else "R²"

    def _text(self, score: Score) -> str:
        return percent(score.value, 1) if self.classes else f"{score.value:z.3f}"

    def _with_error(self, score: Score) -> str:
        return f"{self._text(score)} ± {self._text(Score(score.error, 0))}"

    def _cells(self, score: Score) -> list[Cell]:
        factor = 100 if self.classes else 1
        return [Number(factor * one, self._text(Score(one, 0))) for one in (score.value, score.error)]

    def _list(self, positions: Sequence[int], most: int) -> str:
        return self.say.join((self.choice.names[at] for at in positions), most)

    def _against_all(self) -> str:
        choice = self.choice
        gap, limit = choice.shortfall.value, 2 * choice.shortfall.error
        verdict = "lost" if gap > limit else "gained" if gap < -limit else "same"
        compared = self._tell(
            f"against.{verdict}", total=len(choice.names), score=self._text(choice.full_score)
        )
        return compared if len(choice.chosen) < len(choice.names) else ""

    def _rule(self) -> str:
        request = self.choice.request
        return self.say.sentences(
            self._tell("rule.top", measure=request.by) if request.by else "",
            "" if request.keep else self._tell("rule.smallest"),
            self._tell("rule.forced", names=self.say.join(request.forced)) if request.forced else "",
        )

    def _steadiness(self) -> str:
        steady = (self.choice.frequency[list(self.choice.chosen)] > 0.5).all()
        return "" if steady else self._tell("unsteady")

    def _chosen_table(self) -> Table:
        choice, folds = self.choice, len(self.choice.picks)
        rows: list[list[Cell]] = []
        for at, others in zip(choice.chosen, choice.stand_ins, strict=True):
            counts = (int(choice.picks[:, group].any(axis=1).sum()) for group in ([at], [at, *others]))
            cells = [Number(count, f"{count}/{folds}") for count in counts]
            rows.append([self.labels[at], *cells, self._list(others, 6)])
        columns = [self._tell(key) for key in ("thing", "times", "times_either", "stand_ins")]
        return Table(self._tell("chosen"), columns, rows, self._tell("chosen_caption"), shown=30)
