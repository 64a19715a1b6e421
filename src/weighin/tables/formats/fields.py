"""Splitting lines of text into fields: at a separator, or at spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from weighin.errors import InputError
from weighin.tables.cells import Mark, mark_of

SPACES = " "

_SEPARATORS = "\t;|,，；"
_TOKEN = re.compile(r'"[^"]*"|\d{1,4}[-/.]\d\d?[-/.]\d{1,4} \d\d?:\S+(?: [AP]M)?|\S+')
_WORD = r"(?!(?:NaN?|NA|nan|True|False)\b)[^\W\d]\S*"
_WORDS = re.compile(rf"{_WORD}(?: {_WORD})+|{_TOKEN.pattern}")
_PHRASE = re.compile(r'"[^"]*"|\S+(?: \S+)*')
_NUMBER_RUN = re.compile(r"(?:^|\s)[-+.,\d]*\d\.?\s+[-+.]?\d[-+.,\deE]*(?:\s|$)")
_FOREIGN = re.compile(f"[{_SEPARATORS}]")


def find_separator(lines: Sequence[str]) -> str:
    """The separator that gives the most values in lines of equal length; `SPACES` when none beats them."""
    lines = [line for line in lines if line.strip()]
    sample = lines[-max(3, min(60, 50_000 // max(map(len, lines[-60:]), default=1))) :]
    tries = {mark: _even_rows(sample, mark) for mark in _SEPARATORS if any(mark in line for line in sample)}
    scores = {mark: _score(rows) for mark, rows in tries.items() if rows}
    if not scores:
        return SPACES
    best = max(scores, key=scores.__getitem__)
    rows = tries[best]
    runs = sum(any(_NUMBER_RUN.search(cell) and mark_of(cell) == Mark.WORD for cell in row) for row in rows)
    if 2 * runs <= len(rows) and 2 * len(rows) >= len(sample):
        return best
    spaced = _score(_most_common([_tokens(_TOKEN, line) for line in sample]))
    return SPACES if spaced > scores[best] else best


def records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _even_rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    with suppress(csv.Error):
        rows = _most_common([next(records([line], separator), []) for line in lines if separator in line])
        return rows if len(rows[0]) > 1 else []
    return []


def _most_common(rows: list[list[str]]) -> list[list[str]]:
    width = usual_width(rows)
    return [row for row in rows if len(row) == width]


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The length of row that holds the most cells."""
    uses = Counter(map(len, rows))
    return max(uses, key=lambda width: (width * uses[width], uses[width]), default=0)


def _score(rows: list[list[str]]) -> float:
    """A value counts for a split, a word a little, and a word that holds a separator against it."""
    cells = [cell.strip() for row in rows for cell in row]
    return sum(1 if mark_of(cell) != Mark.WORD else -0.6 if _FOREIGN.search(cell) else 0.1 for cell in cells)


def _tokens(pattern: re.Pattern[str], line: str) -> list[str]:
    return [token.strip('"') for token in pattern.findall(line)]


def is_data(fields: Sequence[str]) -> bool:
    return len(fields) > 1 and 2 * sum(mark_of(field) != Mark.WORD for field in fields) > len(fields)


def split_spaced(lines: Sequence[str]) -> list[list[str]]:
    """Fields at every space, unless keeping words or close cells together gives more even lines.

    A line with blank cells or with spaces in its names is matched to the others by where its words stand.
    """
    lines = [line.expandtabs() if "\t" in line.strip() else line for line in lines]
    pattern = _better_pattern(lines[:200])
    rows = [_tokens(pattern, line) for line in lines]
    width = usual_width(rows)
    regular = [line for line, row in zip(lines, rows, strict=True) if len(row) == width and is_data(row)]
    spans = _column_spans(regular[:: 1 + len(regular) // 1_000], pattern)
    started = False
    for position, row in enumerate(rows):
        if row and len(row) != width:
            rows[position] = _odd_line(lines[position], row, width, spans)
            if len(rows[position]) != width and started and is_data(row) and mark_of(row[0]) != Mark.WORD:
                raise InputError(
                    f"Line {position + 1} has {len(row)} values where the others have {width}, and spaces "
                    "do not show their columns. Write NA for a missing value, or save the file as CSV."
                )
        started = started or (len(row) == width and is_data(row))
    return rows


def _better_pattern(lines: Sequence[str]) -> re.Pattern[str]:
    def even_lines(pattern: re.Pattern[str]) -> int:
        rows = _most_common([_tokens(pattern, line) for line in lines])
        joins_numbers = any(_NUMBER_RUN.search(cell) for row in rows for cell in row)
        return 0 if pattern is _PHRASE and joins_numbers else sum(len(row) > 1 for row in rows)

    return max((_TOKEN, _WORDS, _PHRASE), key=even_lines)


def _column_spans(lines: Sequence[str], pattern: re.Pattern[str]) -> list[tuple[int, int]]:
    """The characters that each column takes up; none when the lines are not aligned."""
    columns = zip(*([found.span() for found in pattern.finditer(line)] for line in lines), strict=True)
    spans = [(min(start for start, _ in column), max(end for _, end in column)) for column in columns]
    return spans if all(left[1] <= right[0] for left, right in pairwise(spans)) else []


def _odd_line(line: str, tokens: list[str], width: int, spans: list[tuple[int, int]]) -> list[str]:
    if tokens[0] in "#%" and len(tokens := _tokens(_TOKEN, line)) == width + 1:
        return tokens[1:]
    for pattern in (_WORDS,) if spans and is_data(tokens) else (_TOKEN, _WORDS, _PHRASE):
        if len(fields := _tokens(pattern, line)) == width and not any(map(_NUMBER_RUN.search, fields)):
            return fields
    placed: list[list[str]] = [[] for _ in spans]
    for found in (
        (_WORDS if is_data(tokens) else _TOKEN).finditer(line)
        if len(tokens) * len(spans) < 1_000_000 and spans
        else ()
    ):
        overlaps = [min(end, found.end()) - max(start, found.start()) for start, end in spans]
        placed[overlaps.index(max(overlaps))].append(found[0].strip('"'))
    fields = [" ".join(words) for words in placed]
    if fields and (all(fields) if not is_data(tokens) else not any(map(_NUMBER_RUN.search, fields))):
        return fields
    return tokens if len(tokens) == width - 1 and not is_data(tokens) else [line.strip()]
