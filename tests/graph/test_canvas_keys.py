"""What the canvas keeps in a document, and what it is told about a problem."""

from graph.validator import validate
from runtime.catalogue import catalogue
from tests.flows import flow, loop, output, text

NOTE = {"id": "1", "text": "Not a template: {{ oops", "position": {"x": 0, "y": 0}, "size": {"width": 9, "height": 9}}


def problems(document):
    return [problem.as_json() for problem in validate(document, catalogue())]


def test_notes_and_a_collapsed_loop_are_no_problem():
    assert problems(flow(loop("each", 2, text("say", "Hi")) | {"collapsed": True}) | {"notes": [NOTE]}) == []


def test_a_note_that_cannot_be_drawn_is_refused_with_the_cause():
    [problem] = problems(flow() | {"notes": [NOTE | {"text": 1}]})
    assert problem["code"] == "bad_document"
    assert '"notes.0.text" should be text' in problem["message"]


def test_only_a_name_with_a_likely_meaning_has_a_correction():
    document = flow(loop("each", 2, text("say", "{{ item }}")), output("{{ rwos }} {{ zzz }}"), inputs={"rows": "list"})
    assert sorted(str(problem.get("correction")) for problem in problems(document)) == [
        "None",
        "{'name': 'item', 'meant': 'loop_index'}",
        "{'name': 'rwos', 'meant': 'rows'}",
    ]
