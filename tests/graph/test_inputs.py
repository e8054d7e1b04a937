import pytest

from graph.inputs import Input, bind_inputs
from graph.problems import Refusal


@pytest.mark.parametrize(
    "kind, given, bound",
    [
        ("number", " 12 ", 12),
        ("number", "-1.5e2", -150),
        ("number", "1.200,50 €", 1200.5),
        ("boolean", "0", False),
        ("boolean", "TRUE", True),
        ("boolean", "no", False),
        ("text", "12", "12"),
        ("any", None, None),
    ],
)
def test_text_is_converted_where_it_is_plainly_a_number_or_a_boolean(kind, given, bound):
    [value] = bind_inputs({"x": Input(type=kind)}, {"x": given}).values()
    assert (value, type(value)) == (bound, type(bound))


@pytest.mark.parametrize(
    "kind, given",
    [
        *(("number", value) for value in ("Room 12", "nan", "inf", "1e999", "1_000", "", True, None, float("nan"))),
        ("boolean", "maybe"),
        ("boolean", 1),
        ("text", 5),
        ("list", "[1]"),
        ("object", []),
    ],
)
def test_a_value_of_another_type_is_refused_by_name(kind, given):
    with pytest.raises(Refusal, match='Input "x"'):
        bind_inputs({"x": Input(type=kind)}, {"x": given})


def test_defaults_fill_in_and_null_is_a_default():
    declared = {"a": Input(type="number", default=3), "b": Input(type="text", default=None)}
    assert bind_inputs(declared, {}) == {"a": 3, "b": None}


def test_one_refusal_names_every_wrong_input():
    with pytest.raises(Refusal, match=r'no input "rwos". Did you mean "rows"\?.*"rows" is missing.*"n" should be'):
        bind_inputs({"rows": Input(type="list"), "n": Input(type="number")}, {"rwos": [], "n": "x"})
