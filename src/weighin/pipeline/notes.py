"""Things about a table that the user should know of."""

from collections.abc import Iterator, Sequence

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.inference.replacement import Replacer
from weighin.inference.support import Support
from weighin.model.encoding import Encoding
from weighin.model.model import Target
from weighin.pipeline.findings import Note, NoteKind

_LISTED_ROWS = 200
_RARE_CLASS = 10
_CORRELATED = 0.9
_MOST_PAIRS = 10


def row_notes(
    kind: NoteKind, flags: Flags, row_numbers: Ints, names: Sequence[str] = (), numbers: Sequence[float] = ()
) -> list[Note]:
    """One note that lists the flagged rows, or none when no row is flagged."""
    rows = np.sort(row_numbers[flags])
    if not len(rows):
        return []
    return [Note(kind, tuple(names), len(rows), tuple(rows[:_LISTED_ROWS].tolist()), tuple(numbers))]


def cell_notes(encoding: Encoding, values: Floats, row_numbers: Ints) -> Iterator[Note]:
    for one, cells in zip(encoding.inputs, values.T, strict=True):
        yield from row_notes("missing_cells", np.isnan(cells), row_numbers, [one.name])
        extreme = (cells < one.scale.low) | (cells > one.scale.high)
        if extreme.any():
            limits = [
                max(one.scale.low, float(np.nanmin(cells))),
                min(one.scale.high, float(np.nanmax(cells))),
            ]
            yield from row_notes("extreme_cells", extreme, row_numbers, [one.name], limits)


def target_notes(target: Target, observed: Floats) -> Iterator[Note]:
    if target.classes:
        counts = np.bincount(observed[:, 0].astype(int), minlength=len(target.classes))
        for label, count in zip(target.classes, counts.tolist(), strict=True):
            if count < _RARE_CLASS:
                yield Note("rare_class", (str(label),), count)
        return
    if target.scales[0].bend:
        yield Note("bent_target", target.names)
    if (observed == np.round(observed)).all() and (count := len(np.unique(observed))) <= min(
        10, len(observed) / 3
    ):
        yield Note("few_values", target.names, count)


def leak_notes(replacer: Replacer, support: Support, target: Target, observed: Floats) -> Iterator[Note]:
    """Confirmed inputs that all but equal the target: one by itself, or the sum or difference of a few."""
    names, confirmed = replacer.encoding.names, [at for unit in support.matters for at in unit.members]
    if len(observed) < 20:
        return
    fits = {at: _fit_alone(replacer, at, target, observed[:, 0]) for at in confirmed}
    leaks = [at for at in confirmed if fits[at] >= 0.99]
    if leaks:
        yield Note("likely_leak", tuple(names[at] for at in leaks), numbers=tuple(fits[at] for at in leaks))
    elif not target.classes and 1 < len(confirmed) <= 3:
        fit, slopes = _linear_fit(replacer.values[:, confirmed], observed[:, 0])
        if fit >= 0.9999 and np.allclose(np.abs(slopes), 1, atol=0.01):
            yield Note("exact_sum", tuple(names[at] for at in confirmed))


def correlation_notes(replacer: Replacer, support: Support) -> list[Note]:
    """The closest pairs of numbers in which one is confirmed alone, though the other could stand in."""
    inputs = replacer.encoding.inputs
    alone = [unit.members[0] for unit in support.matters if len(unit.members) == 1]
    if not alone:
        return []
    table, pairs = replacer.correlations(alone), {}
    for row, other in zip(*np.nonzero(table > _CORRELATED), strict=True):
        first, second = sorted([alone[row], int(other)])
        if first != second and not inputs[first].levels and not inputs[second].levels:
            both = replacer.columns[:, replacer.encoding.columns_of([first, second])]
            pairs[inputs[first].name, inputs[second].name] = float(np.asarray(np.corrcoef(both.T))[0, 1])
    closest = sorted(pairs, key=lambda pair: -abs(pairs[pair]))[:_MOST_PAIRS]
    return [Note("correlated", pair, numbers=(pairs[pair],)) for pair in closest]


def _fit_alone(replacer: Replacer, position: int, target: Target, observed: Floats) -> float:
    """R² of a line through one input or, for classes, the share of guessing's errors that it removes."""
    cells = replacer.values[:, position]
    if not target.classes:
        return _linear_fit(cells[:, None], observed)[0]
    levels, codes = np.unique(cells, return_inverse=True)
    if len(levels) > 2 * len(target.classes):
        return 0.0
    counts = np.zeros((len(levels), len(target.classes)))
    np.add.at(counts, (codes, observed.astype(int)), 1)
    guessed = counts.sum(axis=0).max()
    return float((counts.max(axis=1).sum() - guessed) / max(len(cells) - guessed, 1))


def _linear_fit(cells: Floats, observed: Floats) -> tuple[float, Floats]:
    """R² and slopes, on the complete rows."""
    whole = ~np.isnan(cells).any(axis=1)
    if whole.sum() < 20:
        return 0.0, np.zeros(cells.shape[1])
    cells, observed = cells[whole] - cells[whole].mean(axis=0), observed[whole] - observed[whole].mean()
    slopes = np.linalg.lstsq(cells, observed)[0]
    left = observed - cells @ slopes
    return float(1 - left @ left / (observed @ observed + 1e-300)), slopes
