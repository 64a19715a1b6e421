from string import Formatter
from typing import get_args

import pytest

from weighin import InputError
from weighin.measures.curves import Shape
from weighin.report.control import Advice
from weighin.report.words import LANGUAGES, Words, catalogue, number, number_within, percent
from weighin.tables.records import Kind


def fields(template):
    return {field for _, field, _, _ in Formatter().parse(template) if field}


def test_every_message_has_both_languages_with_the_same_fields():
    assert len(catalogue()) > 200
    for key, message in catalogue().items():
        assert set(LANGUAGES) <= set(message) <= {*LANGUAGES, "one"}, key
        assert fields(message["en"]) == fields(message["zh"]), key
        assert fields(message.get("one", "")) <= fields(message["en"]) | {"count"}, key


def test_every_kind_shape_and_advice_has_words():
    keys = [f"kind.{kind}" for kind in (*get_args(Kind), "dropped", "time", "group_by")]
    keys += [f"{topic}.{shape.replace(' ', '_')}" for shape in get_args(Shape) for topic in ("shape", "move")]
    keys += [f"advice.{advice}" for advice in get_args(Advice)]
    assert [key for key in keys if key not in catalogue()] == []


def test_lists_and_the_singular():
    say = Words()
    assert say.names(["a"]) == "“a”"
    assert say.join("abc") == "a, b and c"
    assert say.join("abcdef", most=3) == "a, b and 4 more"
    assert Words("zh").names("甲乙丙") == "“甲”、“乙”和“丙”"
    assert (say("table.more", count=1), say("table.more", count=2)) == ("1 more row", "2 more rows")


def test_braces_in_a_name_are_not_fields():
    assert Words()("answer.alone", name="{name.__class__}") == "“{name.__class__}”"


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="en, zh"):
        Words("fr")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0, "0"),
        (-0.0, "0"),
        (9.996, "10.0"),
        (12345.6, "12346"),
        (-0.001234, "-0.00123"),
        (3.2e-9, "3.20e-9"),
    ],
)
def test_numbers(value, text):
    assert number(value) == text


def test_a_value_gets_the_digits_that_its_range_needs():
    assert number_within(298.00312, 0.1) == "298.003"
    assert number_within(298.00312, 500) == "298"
    assert number_within(3.0, 5) == "3"
    assert number_within(300.0, 500) == "300"


def test_only_the_whole_is_100_percent():
    assert [percent(part) for part in (1.0, 0.999, -0.001)] == ["100%", ">99%", "0%"]
