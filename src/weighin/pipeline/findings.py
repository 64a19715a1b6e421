"""What an analysis finds, as plain frozen records that can be saved and drawn."""

from dataclasses import dataclass
from typing import Literal

from weighin.arrays import Floats, Ints
from weighin.model.model import Predictor
from weighin.tables.records import Reading

MATTERS, INTERCHANGEABLE, NO_EVIDENCE = "matters", "interchangeable", "no evidence"

# The most rows that are kept with a target's findings.
KEPT_ROWS = 20_000

NoteKind = Literal[
    "missing_cells",  # `count` cells of the input in `names` were filled with its median
    "extreme_cells",  # values of the input in `names` were limited to the range in `numbers`
    "repeated_rows",  # exact copies of earlier rows were counted once
    "no_target",  # rows with no value for the targets in `names` were left out of training
    "gross_errors",  # rows with an extreme, badly predicted target were left out
    "bent_target",  # the target was fitted on a logarithm-like scale
    "likely_leak",  # the inputs in `names` all but equal the target; `numbers` holds their R² or accuracy
    "exact_sum",  # the target is the sum or difference of the inputs in `names`, so it was computed from them
    "correlated",  # the two inputs in `names` have the correlation in `numbers`, and are not in one group
    "rare_class",  # the class in `names` has only `count` rows
    "few_values",  # the numeric target has only `count` whole values, and may be classes
]


@dataclass(frozen=True)
class Note:
    """Something that the user should know of. `rows` holds the first row numbers of `count` in all."""

    kind: NoteKind
    names: tuple[str, ...] = ()
    count: int = 0
    rows: tuple[int, ...] = ()
    numbers: tuple[float, ...] = ()


@dataclass(frozen=True)
class Settings:
    """`order` is "auto", or forces "shuffled" or "blocks" folds."""

    seed: int = 0
    folds: int = 10
    order: Literal["auto", "shuffled", "blocks"] = "auto"


@dataclass(frozen=True)
class Scheme:
    """How rows were held out, and why.

    `kind` is "given" when a model trained elsewhere was judged on the rows as they came. `reason` is
    "asked" (an option chose it), "drift" (the target and the inputs in `drifting` follow the order),
    "sorted" (the table is merely sorted by `column`) or "no_order". For blocks and groups, `column` names
    the time or group column, and is empty for the order of the rows.
    """

    kind: Literal["shuffled", "blocks", "groups", "given"]
    reason: Literal["asked", "drift", "sorted", "no_order"]
    folds: int
    blocks: int = 0
    column: str = ""
    drifting: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Verdicts:
    """The columns of the result table, in the order of the inputs. NaN and "" stand for empty.

    Members of a group each hold the group's joint effect, interval and p-value, and an equal part of its
    share. Neighbours in the ranking that the data cannot tell apart have the same `rank`; it counts from 1,
    and is 0 for an input with no evidence.
    """

    verdict: tuple[str, ...]
    effect: Floats
    effect_low: Floats
    effect_high: Floats
    share: Floats
    direction: Floats
    p_value: Floats
    group: tuple[str, ...]
    rank: Ints


@dataclass(frozen=True, eq=False)
class TargetFindings:
    """The analysis of one target.

    `model` is refitted on the supported inputs and `full_model` saw every input. For a model trained
    elsewhere both are that model, and `output` says which of its outputs this target is.
    `score` is the held-out R² or accuracy, and `baseline` that of always guessing the mean or the commonest
    class. When `predictive` is false, the model did no better than that and nothing is ranked.
    `class_verdicts` follows `model.target.classes`.

    Of the `rows` used, an even sample is kept for measures and figures: `values` (see `Encoding`),
    `observed` (a class as its position), the held-out `predicted` (rows x outputs) and `row_numbers`.
    Without observed targets, `observed` is None and the scores are NaN.
    """

    name: str
    model: Predictor
    full_model: Predictor
    score: float
    baseline: float
    predictive: bool
    verdicts: Verdicts
    class_verdicts: tuple[Verdicts, ...]
    rows: int
    values: Floats
    observed: Floats | None
    predicted: Floats
    row_numbers: Ints
    notes: tuple[Note, ...] = ()
    output: int = 0


@dataclass(frozen=True, eq=False)
class Findings:
    """`overall` pools the targets. `ranges` is inputs x 2: the lowest and highest value trained on."""

    targets: tuple[TargetFindings, ...]
    overall: Verdicts
    scheme: Scheme
    settings: Settings
    reading: Reading
    set_aside: tuple[tuple[str, str], ...]
    ranges: Floats
    notes: tuple[Note, ...] = ()

    @property
    def inputs(self) -> list[str]:
        return self.targets[0].model.encoding.names
