"""Any schema is refused when the flow is validated, or else it can be sent and can judge any answer."""

import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from graph.values import check_json
from runtime.errors import StepError
from runtime.models.schemas import AnswerSchema, schema_fault
from tests.fuzz import awkward
from tests.fuzz.effort import bounded, cases

TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"]
DRAFTS = [
    *(f"http://json-schema.org/draft-0{number}/schema#" for number in (3, 4, 6, 7)),
    *(f"https://json-schema.org/draft/{date}/schema" for date in ("2019-09", "2020-12")),
]
PATTERNS = ["^a", "(", "^(x+)+y", "^(x|xx)+y", r"\p{L}", "(?i)a", "a{9999999999}", "[[:alpha:]]", r"\ud800", "(?<a>b)"]
REFERENCES = ["#", "#/$defs/a", "#/properties/a", "#/allOf/0", "#/items", "#/enum/0", "#/default", "#a", "a", "urn:a"]
names, numbers = st.sampled_from("abk"), st.sampled_from(awkward.NUMBERS)


def around(inner):
    keywords = {
        "type": st.sampled_from(TYPES) | st.lists(st.sampled_from(TYPES), min_size=1, max_size=2, unique=True),
        "properties properties $defs dependentSchemas dependencies": st.dictionaries(names, inner, max_size=2),
        "patternProperties": st.dictionaries(st.sampled_from(PATTERNS), inner, max_size=2),
        "items items additionalProperties not if then contains propertyNames unevaluatedProperties": inner,
        "anyOf oneOf allOf prefixItems items": st.lists(inner, min_size=1, max_size=2),
        "required": st.lists(names, max_size=2, unique=True),
        "enum": st.lists(awkward.scalars, max_size=3),
        "const default description title uniqueItems format": awkward.values,
        "minimum exclusiveMaximum multipleOf minLength maxItems minContains": numbers,
        "pattern": st.sampled_from(PATTERNS),
        "$ref $ref $dynamicRef $id id $anchor": st.sampled_from(REFERENCES),
        "$schema": st.sampled_from(DRAFTS),
    }
    pairs = [st.tuples(st.sampled_from(group.split()), value) for group, value in keywords.items()]
    return st.lists(st.one_of(pairs), max_size=4).map(dict)


schemas = around(
    st.recursive(st.booleans() | st.fixed_dictionaries({"type": st.sampled_from(TYPES)}), around, max_leaves=4)
)
answers = awkward.values.map(json.dumps) | awkward.texts | st.sampled_from([json.dumps({"x" * 60: 1, "a": "x" * 60})])


@cases(200)
@given(
    schemas | awkward.changed(schemas).filter(lambda schema: isinstance(schema, dict)), st.lists(answers, min_size=3)
)
def test_any_schema_is_refused_or_judges_any_answer(schema, answers):
    with bounded():
        if schema_fault(schema):
            return
        compiled = AnswerSchema(schema)
        json.dumps(compiled.response_format, allow_nan=False)
        for answer in answers:
            with suppress(StepError):
                check_json(compiled.read(answer))
