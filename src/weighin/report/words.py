"""The message catalogue, and numbers and lists as they read in a sentence.

The catalogue is every TOML file in `messages/`. A message is a table with a template for each language,
and optionally `one`, the English for when the field `count` is 1:

    [reading.rows]
    en = "{count} rows"
    one = "one row"
    zh = "{count} 行"
"""

import math
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from weighin.errors import InputError

LANGUAGES = ("en", "zh")

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


@dataclass(frozen=True)
class Words:
    """`say("reading.rows", count=3)` gives a message in one language. Floats are cut to three digits."""

    lang: str = "en"

    def __post_init__(self) -> None:
        if self.lang not in LANGUAGES:
            raise InputError(f"Unknown language {self.lang!r}. Choose from {', '.join(LANGUAGES)}.")

    def __call__(self, key: str, /, **fields: object) -> str:
        message = catalogue()[key]
        singular = self.lang == "en" and fields.get("count") == 1 and "one" in message
        shown = {name: number(one) if isinstance(one, float) else one for name, one in fields.items()}
        return message["one" if singular else self.lang].format(**shown)

    def join(self, items: Iterable[object], most: int = 8, last: str = "list.and") -> str:
        """Items as "a, b and c", or as "a, b and 5 more" beyond `most` of them."""
        texts = [str(item) for item in items]
        comma = self("list.comma")
        if len(texts) > most:
            return self("list.more", items=comma.join(texts[: most - 1]), count=len(texts) - most + 1)
        if len(texts) < 2:
            return "".join(texts)
        return self(last, items=comma.join(texts[:-1]), last=texts[-1])

    def names(self, names: Iterable[object], most: int = 8) -> str:
        """`join`, with each of the user's names in quotation marks."""
        return self.join((f"“{name}”" for name in names), most, "list.names_and")

    def first_of(self, shown: int, total: int) -> str:
        """Says that a figure leaves something out, if it does."""
        return self("list.first_of", count=shown, total=total) if total > shown else ""

    def sentences(self, *sentences: str) -> str:
        """One paragraph from the sentences that are not empty."""
        return self("list.space").join(filter(None, sentences))


@cache
def catalogue() -> dict[str, dict[str, str]]:
    sources = [
        file for file in files(__package__).joinpath("messages").iterdir() if file.name.endswith(".toml")
    ]
    return dict(pair for file in sources for pair in _messages(tomllib.loads(file.read_text("utf-8"))))


def _messages(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, str]]]:
    for key, branch in tree.items():
        if isinstance(branch.get("en"), str):
            yield prefix + key, branch
        else:
            yield from _messages(branch, f"{prefix}{key}.")


def number(value: float, digits: int = 3) -> str:
    """A number to some significant digits, with an exponent only when it is very large or small."""
    if math.isnan(value):
        return ""
    if value == 0 or math.isinf(value):
        return f"{value + 0.0:g}"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -4 <= int(exponent) < max(7, digits):
        return f"{value:.{max(0, digits - 1 - int(exponent))}f}"
    return f"{mantissa}e{int(exponent)}"


def number_within(value: float, span: float) -> str:
    """A number with the digits needed to place it within a range: 298.003 where the range is 0.1 wide."""
    extra = math.log10(abs(value) / span) if value and span > 0 else 0
    text = number(value, 3 + min(9, max(0, round(extra))))
    is_exact = "." in text and "e" not in text and float(text) == value
    return text.rstrip("0").rstrip(".") if is_exact else text


def percent(fraction: float, decimals: int = 0) -> str:
    """A fraction as a percentage. Nothing short of the whole is rounded up to 100%."""
    if math.isnan(fraction):
        return ""
    if fraction < 1 - 1e-12 and round(100 * fraction, decimals) == 100:
        return f">{100 - 10**-decimals:.{decimals}f}%"
    return f"{100 * fraction:z.{decimals}f}%"


def one_line(text: str) -> str:
    """Text without the line breaks and control characters that a terminal or a font would act on."""
    return _CONTROLS.sub(" ", text)
