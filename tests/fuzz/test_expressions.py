"""Whatever is written between the braces gives a value or a refusal."""

import copy
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from graph.kinds import COMPILERS
from graph.templates import FillError, TemplateError
from graph.values import MISSING, check_json
from tests.fuzz import awkward
from tests.fuzz.effort import bounded, cases
from tests.fuzz.expressions import expressions

PIECES = [
    *"{}[]()'\"\\|.,:=-*~1ae_ \n\0é٣²\ud800",
    "{{",
    "}}",
    " is ",
    " if ",
    " else ",
    "0x",
    "1e",
    "\\N{",
    "\\U",
    "**",
]
fillings = st.sampled_from(["value", "text", "condition", "url"])


def gives_json_or_refuses(filling, source, scope):
    before = copy.deepcopy(scope)
    with bounded():
        try:
            template = COMPILERS[filling](source)
        except TemplateError:
            return
        with suppress(FillError):
            check_json(template.fill(lambda name: scope.get(name, MISSING)))
    assert scope == before


@cases(300)
@given(fillings, st.lists(st.sampled_from(PIECES)))
def test_any_source_compiles_or_is_refused(filling, pieces):
    gives_json_or_refuses(filling, "{{" + "".join(pieces) + "}}", {"a": {"e": 1}})


@cases(300)
@given(fillings, st.sampled_from(["", "x/"]), expressions("a", "b", "nope"), awkward.stored, awkward.stored)
def test_any_expression_gives_json_or_a_fill_error_and_changes_no_input(filling, before, expression, a, b):
    gives_json_or_refuses(filling, before + "{{ " + expression + " }}", {"a": a, "b": b})
