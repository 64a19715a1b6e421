"""Recognising units, in a row under the names or after each number."""

import re
import unicodedata

_PREFIXED = "[kMGTmμunchdp]?(?:g|m|s|L|l|t|Pa|bar|W|Wh|J|V|A|N|Hz|mol|M|S|Ω|cal|Gy|Bq|eq|VA)"
_NAMED = (
    "K|°[CF]?|C|F|%|‰|h|d|a|(?i:hrs?|hours?|mins?|minutes?|secs?|seconds?|days?|weeks?|months?|years?|yrs?|"
    "deg ?[cfk]?|degrees?|celsius|kelvin|rad|ha|in|inch|ft|mi|lbs?|oz|gal|"
    "psi[ag]?|barg|atm|mmhg|rpm|r|pp[mbt]v?|"
    "dba?|ntu|ohm|lu?x|hp|mp[gh]|kph|kwh?|kg|mpa|kpa|ml|nm3|cc|cp|btu|pcs|counts?|percent|pct|usd|eur|cny|rmb|"
    r"units?|unitless|none|ratio|index|a\.?u\.?|(?:wt|vol|v|w|mol|at)\.? ?%|% ?(?:wt|vol|rh)|"
    "(?:kilo|milli|centi)?(?:grams?|met(?:er|re)s?|lit(?:er|re)s?)|ton(?:ne)?s?)|[$€£¥]|"
    "[千毫厘微万亿]?(?:克|米|升|吨|瓦|帕|元|秒)|(?:立方|平方)米|公[斤里顷]|摄氏度|小时|分钟|[度天年个次人岁]|无量纲|单位"
)
_ONE = rf"(?:{_PREFIXED}|{_NAMED})(?:\^?[-−]?[1-4])?"
_UNIT = re.compile(rf"(?:1/)?{_ONE}(?:[/·*. ]\(?(?:100 ?)?{_ONE}\)?){{0,4}}")
_BRACKETED = re.compile(r"\(.*\)|\[.*\]|【.*】")
_QUANTITY = re.compile(r"([-+]?[0-9][0-9.,]*) ?(\D.*)")


def is_unit(text: str) -> bool:
    text = unicodedata.normalize("NFKC", text)
    return bool(_BRACKETED.fullmatch(text) or _UNIT.fullmatch(text))


def without_unit(texts: list[str]) -> list[str]:
    """Tidy texts less their unit, if there is only one: 12 kg and 15 kg, but not 12 kg and 15 g."""
    found = [_QUANTITY.fullmatch(text) for text in texts]
    units = {one[2] for one in found if one and _UNIT.fullmatch(unicodedata.normalize("NFKC", one[2]))}
    # 1A and 2A are more often labels than currents, and a percent sign changes the value.
    if len(units) != 1 or units & set("AaCdFMNSrl%‰年"):
        return texts
    return [one[1] if one and one[2] in units else text for one, text in zip(found, texts, strict=True)]
