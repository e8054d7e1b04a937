"""Any document is refused with its problems, or else it runs to an end."""

import json

from hypothesis import given
from hypothesis import strategies as st

from graph.inputs import bind_inputs
from graph.problems import Refusal
from graph.validator import compile_plan, validate
from runtime.catalogue import catalogue
from runtime.engine.run import Engine
from runtime.filling import loaded
from runtime.memory import MemoryJournal
from runtime.samples import Sampling
from studio.flows.examples.bundled import EXAMPLES, read_document
from tests.flows import each, step
from tests.fuzz import documents
from tests.fuzz.effort import bounded, cases
from tests.fuzz.outcomes import assert_explained
from tests.runtime.running import services

# These are only validated, so that no generated address is called.
REQUEST = each(step("http", "send", url="https://example.test/{{ item }}", headers={"a": "{{ secrets.A }}"}, json={}))


@cases(200)
@given(documents.documents([*documents.SOUND, REQUEST, *(read_document(example.slug) for example in EXAMPLES)]))
def test_any_document_gives_a_plan_or_its_problems(document):
    with bounded():
        problems = validate(document, catalogue())
    assert all(problem.message.strip() for problem in problems)
    json.dumps([problem.as_json() for problem in problems])


TRIALS = [None, None, Sampling("first", 1), Sampling("random", 2), Sampling("per_value", 1, "k")]


def test_whatever_is_accepted_runs_to_an_explained_end(model, finish):
    model.answer = lambda prompt: json.dumps({"k": prompt[:20]})
    ends = set()

    async def run(plan, inputs, trial):
        journal = MemoryJournal()
        outcome = await Engine(plan, journal, services(model), trial=trial).run(inputs)
        items = [item for items in journal.passes.values() for item in items.values()]
        assert_explained([*outcome.steps, *(step for item in items for step in item.steps)])
        json.dumps([await loaded(value) for value in (outcome.output, *outcome.variables.values())], allow_nan=False)
        ends.add(outcome.status)

    @cases(300)
    @given(documents.documents([*documents.SOUND, documents.CODE]), documents.rows, st.sampled_from(TRIALS))
    def runs(document, rows, trial):
        try:
            plan = compile_plan(document, catalogue())
            inputs = bind_inputs(plan.inputs, {"rows": rows})
        except Refusal:
            return
        finish(run(plan, inputs, trial))

    runs()
    assert ends >= {"succeeded", "failed"}
