"""Column names: making them from header cells, and finding the ones a user asks for."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral

from weighin.errors import InputError

Parts = Mapping[str, Sequence[str]]

_UNSEEN = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]+")
_POSITIONS = re.compile(r"([0-9]{1,9})(?:[-:–]([0-9]{1,9}))?")


def fold(text: str) -> str:
    """What is left of a name or label without its case, spacing and Unicode form."""
    return _UNSEEN.sub("", unicodedata.normalize("NFKC", text).casefold())


def listed(names: Iterable[object], most: int = 8) -> str:
    """Quoted names for a message."""
    quoted = [f"'{str(name)[:80]}'" for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def unique_names(names: Sequence[str]) -> list[str]:
    """Blank names become x1, x2, ... by position, and a repeat of `a` becomes `a_2`."""
    taken = set(names)
    if len(taken) == len(names) and "" not in taken:
        return list(names)
    if taken == {""}:
        return [f"x{position + 1}" for position in range(len(names))]
    uses: Counter[str] = Counter()
    result = []
    for position, given in enumerate(names, 1):
        name = stem = given or f"x{position}"
        if not given or uses[given]:
            count = uses[given] if given else 1
            while name in taken:
                count += 1
                name = f"{stem}_{count}"
        uses[given] += 1
        taken.add(name)
        result.append(name)
    return result


def join_headers(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """The lower names, each joined to its upper name where it would otherwise repeat."""
    uses = Counter(lower)
    return [
        f"{above} {below}".strip() if not below or (uses[below] > 1 and above != below) else below
        for above, below in zip(upper, lower, strict=True)
    ]


def find_columns(names: Sequence[str], wanted: Sequence[str | int], parts: Parts | None = None) -> list[str]:
    """The names meant by `wanted`, each once: names, unambiguous beginnings, 1-based positions or ranges.

    `parts` gives the upper and lower names of columns under two header rows. An upper name that spans
    several columns means all of them.
    """
    asked = [wanted] if isinstance(wanted, str | Integral) else wanted
    known = set(names)
    found: list[str] = []
    for one in asked:
        text = str(one)
        found += [text] if text in known else _find(names, text, parts or {})
    return list(dict.fromkeys(found))


def same_name(names: Sequence[str], text: str, parts: Parts) -> list[str]:
    """The columns whose whole name, or else a whole part of it, is `text` but for case and spacing."""
    key = fold(text)
    return [name for name in names if fold(name) == key] or [
        name for name in names if key in _part_keys(parts.get(name, ()))
    ]


def suggest(names: Sequence[str], text: str, parts: Parts) -> str:
    """A sentence that offers near matches for a name, or else lists the columns."""
    key = fold(text)
    spellings = {fold(one): name for name in names for one in (*parts.get(name, ()), name) if one}
    near = difflib.get_close_matches(key, spellings, n=3) + [one for one in spellings if key and key in one]
    if near:
        return f"Did you mean {listed(dict.fromkeys(spellings[one] for one in near), 4)}?"
    return f"The columns are {listed(names, 12)}."


def _part_keys(parts: Sequence[str]) -> list[str]:
    return [fold(part) for part in (*parts, " ".join(parts)) if part.strip()]


def _find(names: Sequence[str], text: str, parts: Parts) -> list[str]:
    key = fold(text)
    matches = same_name(names, text, parts)
    if len(matches) > 1 and all(name in parts and fold(parts[name][0]) == key for name in matches):
        return matches
    if not matches and (span := _POSITIONS.fullmatch(key)):
        return _at_positions(names, int(span[1]), int(span[2] or span[1]))
    if not matches and key:
        matches = [
            name
            for name in names
            if any(_begins(spelling, key) for spelling in (fold(name), *_part_keys(parts.get(name, ()))))
        ]
    if len(matches) > 1:
        raise InputError(f"'{text}' could mean {listed(matches)}. Give the full name, or the position.")
    if matches:
        return matches
    pieces = [piece.strip() for piece in re.split("[,，]", text)]
    if len(pieces) > 1 and all(_POSITIONS.fullmatch(one) or same_name(names, one, parts) for one in pieces):
        return find_columns(names, pieces, parts)
    raise InputError(f"There is no column '{text}'. {suggest(names, text, parts)}")


def _begins(name: str, start: str) -> bool:
    """A beginning may not cut a number in two: x1 is not short for x10."""
    return name.startswith(start) and not (start[-1].isdigit() and name[len(start) :][:1].isdigit())


def _at_positions(names: Sequence[str], first: int, last: int) -> list[str]:
    if not 1 <= first <= last <= len(names):
        asked = f"column {first}" if first == last else f"range of columns {first}-{last}"
        raise InputError(f"There is no {asked}: positions run from 1 to {len(names)}.")
    return list(names[first - 1 : last])
