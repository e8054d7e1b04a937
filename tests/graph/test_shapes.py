from graph.shapes import Shape, Shapes
from graph.validator import draft_plan
from runtime.catalogue import catalogue
from tests.flows import each, llm, loop, output, text

SCHEMA = {"properties": {"tags": {"type": "array", "items": {"properties": {"word": {"type": "string"}}}}}}
SHEET = {"rows": Shape.of_value([{"First Name": "Åse", "city": "Oslo"}, {}])}
FLOW = each(
    llm("read", "x", schema=SCHEMA),
    loop("inner", "{{ read.tags }}", text("say", "{{ broken"), loop_var="tag"),
    collect="name",
    then=[loop("again", "{{ each }}", text("last", "")), output(1)],
)


def names(node, **options):
    plan, _ = draft_plan(FLOW, catalogue())
    return {name.expression: name for name in Shapes(plan, SHEET).names(plan.nodes[node], **options)}


def test_a_body_step_is_offered_the_columns_of_its_item_first():
    offered = names("read")
    assert list(offered) == ["item", 'item["First Name"]', "item.city", "loop_index", "loop_total", "rows"]
    assert (offered["item.city"].label, offered["item.city"].sample) == ("city", "Oslo")
    assert (offered["rows"].type, offered["rows"].length) == ("list", 2)


def test_a_list_in_a_models_schema_is_offered_and_gives_its_elements_fields():
    assert names("inner")["read.tags"].type == "list"
    assert names("say")["tag.word"].type == "text"


def test_after_a_loop_its_output_is_offered_and_its_body_is_not():
    assert {"each", "loop_errors"} <= set(names("result")) and not {"read", "item"} & set(names("result"))
    assert names("last")["item.read.tags"].type == "list"


def test_until_is_offered_the_body():
    assert "read.tags" in names("each", inside=True) and "read.tags" not in names("each")
