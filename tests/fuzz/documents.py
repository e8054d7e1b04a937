"""Flow documents that are nearly sound. None sends a request, or names a connection other than the default."""

from hypothesis import strategies as st

from graph.kinds import Policies
from runtime.catalogue import catalogue
from tests.flows import ask, assign, branch, checkpoint, each, flow, llm, loop, output, step, subflow, switch, text
from tests.fuzz import awkward
from tests.fuzz.expressions import expressions

SCHEMA = {"type": "object", "properties": {"k": {"type": "string"}}}
LISTED = each(
    text("say", "{{ item.k }}", output_file="{{ loop_index }}.txt"),
    loop("inner", 2, assign("keep", last="{{ say }}")),
    on_error="continue",
    collect="name",
    then=[output("{{ [each, loop_errors] }}")],
)
ASKING = each(ask("check", "{{ item }}?", options=["yes", "no"]), concurrency=5)
SOUND = [
    LISTED,
    ASKING,
    each(llm("model", "{{ item }}", schema=SCHEMA, max_retries=0), concurrency=2, batch_size=2, limit=3),
    each(subflow("child", "Child", wait=False, rows="{{ [item] }}"), then=[checkpoint("gather")]),
    each(text("say", "{{ item }}", guardrail="{{ output != '' }}", output_variable="last"), until="{{ say == '1' }}"),
    each(text("say", "{{ item.k }}", fallback="{{ item }}"), collect="row"),
    *(
        flow(step(kind, "shape", items="{{ rows }}", **settings), inputs={"rows": "list"})
        for kind, settings in {
            "filter": {"if": "{{ item.k > 1 }}"},
            "sort": {"by": "{{ item.k }}"},
            "dedupe": {},
            "lookup": {"table": "{{ rows }}", "by": "{{ item.k }}", "table_by": "{{ item }}", "several": "all"},
            "group": {"by": "{{ item }}"},
            "flatten": {"field": "k"},
            "split": {"field": "k", "size": 3, "overlap": 1},
        }.items()
    ),
    flow(
        branch("any", "{{ rows | length > 1 }}"),
        switch("which", "{{ rows[0] }}", "a", "b"),
        assign("keep", last="{{ rows }}"),
        output({"all": ["{{ last | default(0) }}"]}),
        inputs={"rows": "list", "size": {"type": "number", "default": 1}},
        edges=["start -> any", "any:true -> which", "any:false -> keep", "which:default -> keep", "keep -> result"],
    ),
]
CODE = each(step("code", "python", source="def main(value):\n    return [value]", inputs={"value": "{{ item }}"}))

# Many retries are slow because they ask to be.
POLICIES = sorted(Policies.model_fields.keys() - {"max_retries"})
WORDS = [
    *sorted(catalogue().keys() - {"http"}),
    "each",
    "body",
    "after",
    "rows",
    "item",
    "loop_index",
    "last",
    "linked",
]

templates = expressions("item", "rows", "loop_index").map("{{{{ {} }}}}".format)
parts = awkward.values | templates | st.sampled_from(WORDS)
rows = st.lists(awkward.values | st.fixed_dictionaries({"k": awkward.scalars}), max_size=4)


@st.composite
def _with_another_setting(draw, sound):
    document = draw(sound)
    nodes, value = list(document["nodes"]), draw(parts)
    at = draw(st.integers(0, len(nodes) - 1))
    own = [field.alias or name for name, field in catalogue()[nodes[at]["kind"]].model_fields.items()]
    name = draw(st.sampled_from([*own, *POLICIES]))
    nodes[at] = nodes[at] | ({name: value} if name in POLICIES else {"config": nodes[at]["config"] | {name: value}})
    return document | {"nodes": nodes}


def documents(sound=SOUND):
    return _with_another_setting(st.sampled_from(sound)) | awkward.changed(st.sampled_from(sound), parts)
