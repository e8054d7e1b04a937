import pytest

from graph.lengths import known_lengths
from graph.shapes import Shape
from graph.validator import draft_plan
from runtime.catalogue import catalogue
from tests.flows import assign, flow, loop, text


def lengths(*steps):
    document = flow(*steps, inputs={"rows": "list", "pair": {"type": "list", "default": [1, 2]}, "later": "list"})
    known = known_lengths(draft_plan(document, catalogue())[0], {"rows": Shape("list", length=5001)})
    return {name: (each.items, each.iterations) for name, each in known.items()}


@pytest.mark.parametrize(
    ("source", "settings", "expected"),
    [
        ("{{ rows }}", {}, (5001, 5001)),
        ("{{ rows }}", {"limit": 7, "batch_size": 2}, (5001, 4)),
        ("{{ rows }}", {"limit": "{{ pair | length }}"}, (5001, None)),
        ("{{ pair }}", {}, (2, 2)),
        (["a", "b", "c"], {}, (3, 3)),
        (9, {"batch_size": 2}, (9, 9)),
        ("{{ later }}", {}, None),
        ("{{ rows[0] }}", {}, None),
    ],
)
def test_a_length_is_known_from_a_file_a_default_a_written_list_or_a_count(source, settings, expected):
    assert lengths(loop("each", source, text("say", "hi"), **settings)).get("each") == expected


def test_a_loop_over_an_earlier_loops_results_has_its_length_unless_that_may_end_early():
    second = loop("second", "{{ first }}", text("again", "hi"))
    assert lengths(loop("first", "{{ rows }}", text("say", "hi"), batch_size=2), second)["second"] == (2501, 2501)
    assert "second" not in lengths(loop("first", "{{ rows }}", text("say", "hi"), until="{{ true }}"), second)


def test_a_variable_or_an_element_hides_the_input_of_its_name():
    inner = loop("inner", "{{ rows }}", text("say", "hi"))
    assert lengths(assign("other", rows=[]), inner) == {}
    assert lengths(loop("outer", "{{ pair }}", inner, loop_var="rows")) == {"outer": (2, 2)}
