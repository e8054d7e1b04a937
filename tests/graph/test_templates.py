"""The rules of the language: types, paths, defaults, references and what does not compile."""

from typing import Any

import pytest

from graph.templates import FillError, Reference, TemplateError, compile_condition, compile_text, compile_value
from graph.values import MISSING

ITEM = {"name": "Åse", "First Name": "Å", "tags": ["a", "b"], "none": None, "ok": True, "items": [{"0": "zero"}]}


def fill(source: Any, **names: Any) -> Any:
    scope = {"item": ITEM, **names}
    return compile_value(source).fill(lambda name: scope.get(name, MISSING))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{{ item.tags }}", ["a", "b"]),
        ("{{item.none}}", None),
        (" {{ item.tags }}", ' ["a", "b"]'),
        ("{{ item.ok }}\r\n", "true\r\n"),
        ("{{ item.none }}{{ 1 }}", "1"),
        ("{{ item.ok ~ item.none ~ [item.name] }}", 'true["Åse"]'),
        ("{{ [true, none, {'a': 1}] | join('|') }}", 'true||{"a": 1}'),
        ("{{ item.ok | string }}", "true"),
        ("{{ (1, (2,)) }}", [1, [2]]),
        ("{{ 1 if false }}", None),
        ("", ""),
    ],
)
def test_one_expression_keeps_its_type_and_text_gets_json(source: str, expected: Any) -> None:
    assert fill(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{x} {% if %} {# }} {{ 1 }}", "{x} {% if %} {# }} 1"),
        ("{{ '{{' }} x }}", "{{ x }}"),
        ("{{ '}}' ~ \"'}}\" ~ '\\'}}' }}", "}}'}}'}}"),
        ("{{{'a': {'b': 1}}}}", {"a": {"b": 1}}),
        ('{"a":{{ 1 }}}', '{"a":1}'),
        ("a {{-1}}", "a -1"),
        ("{{ data }}!", "{{ 7 * 7 }}!"),
    ],
)
def test_only_double_braces_are_special(source: str, expected: Any) -> None:
    assert fill(source, data="{{ 7 * 7 }}") == expected


def test_lists_and_objects_are_filled_leaf_by_leaf() -> None:
    assert fill({"{{ k }}": ["{{ item.ok }}", 1, {"b": "<{{ 2 }}>"}]}) == {"{{ k }}": [True, 1, {"b": "<2>"}]}


def test_dots_and_brackets_read_keys_and_indexes() -> None:
    assert fill("{{ item.items[0].0 }} {{ item['First Name'] }} {{ item.tags[-1] }} {{ item.name[0] }}") == "zero Å b Å"


@pytest.mark.parametrize("path", ["item.keys", "item.__class__", "item.name.upper", "item.tags['append']", "item[[1]]"])
def test_python_attributes_are_out_of_reach(path: str) -> None:
    with pytest.raises(FillError, match="does not exist"):
        fill("{{ " + path + " }}")


def test_a_missing_key_gives_the_path_and_the_keys_that_exist() -> None:
    with pytest.raises(FillError, match=r'rows\[0\]\.emial does not exist.*"id", "email".*Did you mean "email"'):
        fill("{{ rows[0].emial }}", rows=[{"id": 1, "email": "a"}])


def test_the_list_of_keys_is_bounded() -> None:
    with pytest.raises(FillError, match="9,970 more") as caught:
        fill("{{ wide.x }}", wide={f"{n}" + "k" * 500: n for n in range(10_000)})
    assert len(str(caught.value)) < 2500


@pytest.mark.parametrize(
    "path",
    [
        *("nope", "nope.a[0]", "item.nope.a", "item.none", "item.none.a", "item.tags[2]", "item[nope]", "nope[:2]"),
        *("[] | first", "(item.nope | last).a", "nope | default(other)", "(nope if true else 1)"),
    ],
)
def test_default_covers_null_and_anything_missing_in_the_path(path: str) -> None:
    assert fill("{{ " + path + " | default('x') }}") == "x"


def test_default_keeps_false_values_unless_asked() -> None:
    assert fill("{{ [0 | default(1), false | d(nope), 0 | default(1, true), nope | default] }}") == [0, False, 1, ""]


@pytest.mark.parametrize("subject", ["(1 / 0)", "'a' | int", "(item.nope + 1)", "[item] | map(attribute='nope')"])
def test_default_hides_no_other_failure(subject: str) -> None:
    with pytest.raises(FillError):
        fill("{{ " + subject + " | default(0) }}")


@pytest.mark.parametrize(
    ("source", "covered"),
    [
        ("{{ a.b[c] }} {{ d | join(e) }}", {"a": False, "c": False, "d": False, "e": False}),
        ("{{ a.b | default(c) }}", {"a": True, "c": False}),
        ("{{ a.b if a is defined else c }}", {"a": True, "c": False}),
        ("{{ a is defined }} {{ a }}", {"a": False}),
        (["{{ a | default(1) }}", {"k": "{{ a }}"}], {"a": False}),
        ("{{ true or null }}", {}),
    ],
)
def test_references_say_which_names_may_be_absent(source: Any, covered: dict[str, bool]) -> None:
    assert compile_value(source).references == tuple(Reference(*pair) for pair in covered.items())


def test_only_a_plain_reference_has_a_path() -> None:
    assert compile_value("{{ found.items[0]['a b'] }}").path == ("found", "items", 0, "a b")
    for source in ("{{ a | first }}", "{{ a[b] }}", "{{ a }} ", ["{{ a }}"], "a"):
        assert compile_value(source).path is None


def test_a_template_without_expressions_is_constant() -> None:
    assert compile_value({"a": ["{x}", 1]}).constant
    assert not compile_value({"a": ["{{ 1 }}"]}).constant


def test_a_text_template_always_gives_text() -> None:
    assert compile_text("{{ a }}").fill(lambda name: [None]) == "[null]"


def test_a_condition_must_give_a_boolean() -> None:
    assert compile_condition("{{ a > 1 }}").fill(lambda name: 2) is True
    assert compile_condition(False).fill(lambda name: MISSING) is False
    for value, words in (("maybe", 'the text "maybe"'), (1, "the number 1"), (None, "null")):
        with pytest.raises(FillError, match=words):
            compile_condition("{{ a }}").fill({"a": value}.get)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ 1 + }}", "before it is complete"),
        ("{{ }}", "nothing between"),
        ("{{ a }", "closing }}"),
        ("{{ 'a }}", "quote"),
        ("{{ item.First Name }}", "First Name"),
        ("{{ a | uper }}", 'Did you mean "upper"'),
        ("{{ a | random }}", "no filter"),
        ("{{ a is callable }}", "no test"),
        ("{{ a | map('nope') }}", "no filter"),
        ("{{ a | selectattr('b', 'eq') }}", "do not fit eq"),
        ("{{ a | replace('x') }}", r"replace\(old, new, count\)"),
        ("{{ a | round('2') }}", "whole number"),
        ("{{ a | round(method='up') }}", '"ceil"'),
        ("{{ a | join(*b) }}", "written out"),
        ("{{ a | join(d=1, d=2) }}", "twice"),
        ("{{ range(3) }}", "cannot be called"),
        ("{{ a.upper() }}", r"\| upper"),
        ("{{ a[1:2, 3] }}", "one key"),
    ],
)
def test_a_wrong_template_is_refused_with_its_cause(source: str, cause: str) -> None:
    with pytest.raises(TemplateError, match=cause):
        compile_value(source)


@pytest.mark.parametrize(
    ("before", "after"), [("(", ")"), ("[", "]"), ("{'a': ", "}"), ("not ", ""), ("-", ""), ("", "+1"), ("", "|abs")]
)
def test_nesting_stops_at_fifty(before: str, after: str) -> None:
    fill("{{ " + before * 50 + "1" + after * 50 + " }}")
    for depth in (51, 5000):
        with pytest.raises(TemplateError, match="50 deep"):
            compile_value("{{ " + before * depth + "1" + after * depth + " }}")


def test_brackets_and_filters_count_towards_the_same_depth() -> None:
    with pytest.raises(TemplateError, match="50 deep"):
        compile_value("{{ " + "(" * 26 + "1" + "|abs)" * 26 + " }}")
