import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph.problems import Refusal
from graph.validator import compile_plan, validate
from runtime.catalogue import catalogue
from tests.flows import assign, branch, each, flow, llm, loop, output, step, switch, text

A, B, C = text("a", "x"), text("b", "x"), text("c", "x")
ROWS = {"rows": "list"}


def found(document):
    return [(problem.code, problem.node) for problem in validate(document, catalogue())]


def message(document):
    [problem] = validate(document, catalogue())
    return problem.message


def nested(depth):
    body = A
    for level in range(depth):
        body = loop(f"level{level}", 1, body)
    return flow(body)


def edited(document, node_id, **changes):
    return {**document, "nodes": [node | changes if node["id"] == node_id else node for node in document["nodes"]]}


def arms(*more, **settings):
    """A body that branches into `yes` and `no`, which meet again at `join`."""
    edges = ["each:body -> q", "q:true -> yes", "q:false -> no", "yes -> join", "no -> join", "join -> each"]
    return each(branch("q", "{{ true }}"), *more, edges=edges, **settings)


SOUND = {
    "a back-edge from each arm": each(
        branch("q", "{{ true }}"),
        A,
        B,
        edges=["each:body -> q", "q:true -> a", "q:false -> b", "a -> each", "b -> each"],
    ),
    "a branch that filters": each(branch("q", "{{ true }}"), edges=["each:body -> q", "q:true -> each"]),
    "eight loops deep": nested(8),
    "a name covered by default": flow(text("a", "{{ nothing.here | default('') }}")),
    "accumulating in order": each(text("a", "{{ sum | default('') }}{{ item }}", output_variable="sum")),
    "reading one's own write in parallel": each(assign("a", v=1), text("b", "{{ v }}"), concurrency=4),
    "a write on each arm, in parallel": arms(
        assign("yes", v=1), assign("no", v=2), text("join", "{{ v }}"), concurrency=4
    ),
    "until reads the body": flow(loop("tries", 3, assign("a", v=1), until="{{ a.v == v + loop_index }}")),
    "a guardrail reads the output": flow(text("a", "x", guardrail="{{ output != '' }}")),
    "a body's variable after the loop": each(assign("a", v=1), then=[output("{{ [v, loop_outputs, loop_errors] }}")]),
    "an inner loop reads the outer body": each(A, loop("inner", 2, text("b", "{{ a }}{{ item }}"))),
    "a list left over in Count mode": edited(
        each(A), "each", config={"mode": "count", "count": 1, "items": "{{ no }}"}
    ),
    "a number from an expression": flow(loop("each", "{{ [1] }}", A, limit="{{ n }}"), inputs={"n": "number"}),
    "two loops side by side": flow(loop("x", 1, A), loop("y", 1, B), edges=["start -> x", "start -> y"]),
    "an expression that would be huge": flow(text("a", "{{ 'x' * 10 ** 12 }}")),
}


@pytest.mark.parametrize("case", SOUND)
def test_a_sound_flow_has_no_problems(case):
    assert found(SOUND[case]) == []


FAULTY = {
    "a list for a document": ([], "bad_document", None),
    "a newer format": (flow() | {"format": 2}, "bad_document", None),
    "true for a format": (flow() | {"format": True}, "bad_document", None),
    "a node without a kind": (flow() | {"nodes": [{"id": "a"}]}, "bad_document", None),
    "no start": ({"format": 1, "nodes": [A]}, "bad_document", None),
    "two starts": (flow(step("start", "again"), edges=[]), "bad_document", "again"),
    "a repeated id": (flow(A, A, edges=["start -> a"]), "bad_document", "a"),
    "an id that is no name": (flow(text("my step", "x")), "bad_document", "my step"),
    "an id that is a literal": (flow(text("null", "x")), "bad_document", "null"),
    "an unknown kind": (flow(step("teleport", "a")), "bad_document", "a"),
    "an edge to no node": (flow(edges=["start -> ghost"]), "bad_document", "start"),
    "a port on a kind without": (flow(A, edges=["start:left -> a"]), "bad_document", "start"),
    "no port on a branch": (flow(branch("q", True), A), "bad_document", "q"),
    "a case that is gone": (flow(switch("s", "x", "one"), A, edges=["start -> s", "s:two -> a"]), "bad_document", "s"),
    "a parent that is no loop": (edited(flow(A, B), "b", parent="a"), "bad_document", "b"),
    "a loop inside itself": (edited(each(A), "each", parent="each"), "bad_document", "each"),
    "nine loops deep": (nested(9), "bad_document", "level0"),
    "an output in a body": (each(A, output(1), edges=["each:body -> a", "a -> each"]), "bad_document", "result"),
    "a missing setting": (flow(step("template", "a")), "bad_config", "a"),
    "an unknown setting": (flow(text("a", "x", colour="red")), "bad_config", "a"),
    "an unknown policy": (edited(flow(A), "a", retries=2), "bad_config", "a"),
    "a policy out of range": (flow(text("a", "x", timeout=0)), "bad_config", "a"),
    "text for a count": (edited(each(A), "each", config={"mode": "count", "count": "3"}), "bad_config", "each"),
    "no count": (edited(each(A), "each", config={"mode": "count"}), "bad_config", "each"),
    "a guard above a million": (each(A, max_iterations=1_000_001), "bad_config", "each"),
    "an element named like the index": (each(A, loop_var="loop_index"), "bad_config", "each"),
    "until in parallel": (each(A, until="{{ true }}", concurrency=2), "bad_config", "each"),
    "a default of another type": (flow(inputs={"n": {"type": "number", "default": "many"}}), "bad_config", "start"),
    "a case called default": (flow(switch("s", "x", "default")), "bad_config", "s"),
    "a broken expression": (flow(text("a", "{{ 1 + }}")), "bad_template", "a"),
    "a broken leaf": (flow(output({"deep": ["{{ ( }}"]})), "bad_template", "result"),
    "a broken guardrail": (flow(text("a", "x", guardrail="{{")), "bad_template", "a"),
    "a step that leads to itself": (flow(A, edges=["start -> a", "a -> a"]), "cycle", "a"),
    "after leads to the loop": (flow(loop("x", 1, A), edges=["start -> x", "x:after -> x"]), "cycle", "x"),
    "a cycle in a body": (each(A, B, edges=["each:body -> a", "a -> b", "b -> a", "b -> each"]), "cycle", "a"),
    "an empty body": (each(), "empty_body", "each"),
    "a stray body step": (each(A, B, edges=["each:body -> a", "a -> each", "b -> each"]), "body_not_connected", "b"),
    "a dead end": (each(A, B, edges=["each:body -> a", "a -> each", "a -> b"]), "no_back_edge", "b"),
    "into a body": (flow(loop("x", 1, A), edges=["start -> x", "start -> a"]), "crosses_loop", "start"),
    "after into the body": (flow(loop("x", 1, A), edges=["start -> x", "x:after -> a"]), "crosses_loop", "x"),
    "back to an outer loop": (
        flow(loop("x", 1, loop("y", 1, A, edges=["y:body -> a", "a -> y", "a -> x"]))),
        "crosses_loop",
        "a",
    ),
    "a blank source": (flow(loop("each", " ", A)), "missing_source", "each"),
    "a sibling": (flow(A, text("b", "{{ a }}"), edges=["start -> a", "start -> b"]), "unknown_reference", "b"),
    "a loop's own output in its body": (each(text("a", "{{ each }}")), "unknown_reference", "a"),
    "the item after the loop": (each(A, then=[output("{{ item }}")]), "unknown_reference", "result"),
    "output outside a guardrail": (flow(text("a", "x", output_file="{{ output }}")), "unknown_reference", "a"),
    "secrets in a text": (flow(text("a", "{{ secrets.KEY }}")), "unknown_reference", "a"),
    "a body node, even with a default": (each(A, then=[output("{{ a | default(1) }}")]), "body_reference", "result"),
    "an inner body node in until": (each(loop("y", 1, A), until="{{ a == 1 }}"), "body_reference", "each"),
    "a node and a variable": (flow(A, assign("b", a=1)), "name_clash", "a"),
    "a body node and its item": (each(text("item", "x")), "name_clash", "item"),
    "accumulating in parallel": (
        each(assign("a", n="{{ n | default(0) + 1 }}"), concurrency=2),
        "parallel_accumulation",
        "a",
    ),
    "accumulating inside a parallel loop": (
        each(loop("inner", 2, assign("a", n="{{ n | default(0) + 1 }}")), concurrency=2),
        "parallel_accumulation",
        "a",
    ),
    "reading the other arm's write in parallel": (
        arms(assign("yes", v=1), text("no", "{{ v | default(0) }}"), text("join", ""), concurrency=2),
        "parallel_accumulation",
        "no",
    ),
}


@pytest.mark.parametrize("case", FAULTY)
def test_an_error_is_named_with_its_node_and_refuses_the_run(case):
    document, code, node = FAULTY[case]
    errors = [(p.code, p.node) for p in validate(document, catalogue()) if p.severity == "error"]
    assert errors == [(code, node)]
    with pytest.raises(Refusal):
        compile_plan(document, catalogue())


def test_all_problems_are_reported_at_once():
    document = flow(step("teleport", "t"), text("a", "{{ ("), text("b", "{{ nope }}"), loop("x", -1))
    codes = {code for code, _ in found(document)}
    assert codes == {"bad_document", "bad_template", "unknown_reference", "bad_config", "empty_body"}


def test_messages_say_how_to_mend():
    assert 'Did you mean "rows"?' in message(flow(output("{{ rwos }}"), inputs=ROWS))
    assert 'Did you mean "concurrency"?' in message(each(A, concurency=2))
    assert "Count loop has no item" in message(flow(loop("x", 2, text("a", "{{ item }}"))))
    assert '"a", "b", "c"' in message(flow(A, B, C, edges=["start -> a", "a -> b", "b -> c", "c -> a"]))


def test_a_parked_node_is_only_a_warning_whatever_it_reads():
    document = flow(A, text("b", "{{ a }}"), edges=["start -> a"])
    assert found(document) == [("unreachable", "b")]
    assert compile_plan(document, catalogue())


def test_branches_that_can_both_run_conflict_and_arms_do_not():
    one, other, q = assign("a", v=1), assign("b", v=2), switch("q", "x", "left", "right")
    assert found(flow(one, other, edges=["start -> a", "start -> b"])) == [("write_conflict", "b")]
    assert found(flow(q, one, other, edges=["start -> q", "q:left -> a", "q:left -> b"])) == [("write_conflict", "b")]
    assert found(flow(q, C, one, other, edges=["start -> q", "q:left -> c", "c -> a", "q:right -> b"])) == []
    assert found(flow(one, other)) == []
    assert found(flow(loop("x", 1, one), other, edges=["start -> x", "start -> b"])) == [("write_conflict", "b")]


def test_position_is_topological_with_ties_going_to_the_earlier_entry():
    document = flow(C, B, A, edges=["start -> a", "start -> b", "a -> c"])
    assert list(compile_plan(document, catalogue()).nodes) == ["start", "b", "a", "c"]


@pytest.mark.heavy
def test_the_longest_allowed_chain_is_accepted_and_one_more_is_refused():
    chain = [text(f"s{n}", f"{{{{ s{n - 1} }}}}" if n else "") for n in range(5000)]
    assert found(flow(*chain[:-1])) == []
    assert "5000" in message(flow(*chain))


JSON = st.recursive(
    st.sampled_from([None, True, 0, -1, 1.5, "", "a", "each", "body", "loop", "count", "{{ a }}", "{{", "\0\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "type", "\ud800"]), inner),
    max_leaves=4,
)


@settings(max_examples=600)
@given(st.data())
def test_no_damage_to_a_document_makes_the_validator_raise(data):
    body = llm("a", "{{ item }}", schema={"type": "string"}), switch("s", "{{ a }}", "one"), assign("b", v=1)
    edges = ["each:body -> a", "a -> s", "s:one -> b", "b -> each"]
    document = each(*body, edges=edges, until="{{ v }}", loop_var="item", output_variable="all", then=[output(1)])
    parts = [document, *document["nodes"], *document["edges"], *(node["config"] for node in document["nodes"])]
    for _ in range(data.draw(st.integers(1, 3))):
        part = data.draw(st.sampled_from(parts))
        part[data.draw(st.sampled_from([*part, "parent", "port", "guardrail"]))] = data.draw(JSON)
    assert all(problem.message.strip() for problem in validate(document, catalogue()))


def test_a_write_to_the_loops_own_name_is_pointed_out():
    assert found(each(assign("a", item="{{ item | trim }}"))) == [("likely_mistake", "a")]
