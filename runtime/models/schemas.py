"""A user's schema for an answer: whether it is sound, how to ask for it, and reading an answer by it."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from itertools import groupby
from operator import getitem
from typing import Any, cast

from jsonschema import SchemaError, ValidationError
from jsonschema.exceptions import best_match
from referencing.exceptions import Unresolvable

from graph.embedded_json import Ambiguous, find_json
from graph.values import as_text, describe, quote
from graph.wording import listed
from runtime.errors import Rejection, StepError
from runtime.models.patterns import pattern_fault
from runtime.models.strict import WRAPPER, strict_form
from runtime.models.validation import Dangling, Endless, SchemaValidator, parts_of

LONGEST_REASON = 400
ENDLESS = "refers to itself without end. Take out the $ref that does."
# The metaschema lets through a few things that the libraries then trip over, such as an $id that is no URI.
LIBRARY_TROUBLE = (ValueError, TypeError, AttributeError, OverflowError, Unresolvable)
LOOKS_LIKE_JSON = re.compile(rf'\A\s*(?:```\w*\s*)?[{{\[]\s*["{{\[]|\{{\s*"{WRAPPER}"')
TYPE_NAMES = {"string": "text", "number": "a number", "integer": "a whole number", "boolean": "true or false"}
TYPE_NAMES |= {"array": "a list", "object": "an object", "null": "empty"}

Fixes = dict[tuple[str | int, ...], str | None]
"""By path: a choice as the schema spells it, or None to take out a null that stands for a field left out."""


def schema_fault(schema: dict[str, Any]) -> str | None:
    """A clause that follows the schema's name."""
    try:
        if fault := next(_faults_in(list(parts_of(schema))), None):
            return fault
        SchemaValidator(schema).breaches(None, 0)
    except SchemaError as error:
        return f"is no valid JSON Schema: {_explain(error)}."
    except Dangling as error:
        return f'has a $ref that leads nowhere: {quote(str(error))}. Point it at a part of it, like "#/$defs/name".'
    except (Endless, RecursionError):
        return ENDLESS
    except LIBRARY_TROUBLE as error:
        return f"is no valid JSON Schema: {_shortened(str(error))}."
    return None


def _faults_in(parts: list[dict[str, Any]]) -> Iterator[str]:
    for part in parts:
        if part.get("enum") == []:
            yield 'has a "one of" field (an enum) without any values, which no answer can fit. List its values.'
        yield from filter(None, map(pattern_fault, [part.get("pattern", ""), *part.get("patternProperties", ())]))
    # For this pair, jsonschema would match the patterns itself.
    if {"patternProperties", "unevaluatedProperties"} <= {keyword for part in parts for keyword in part}:
        yield 'has both "patternProperties" and "unevaluatedProperties". Use "additionalProperties" for the latter.'


class AnswerSchema:
    def __init__(self, schema: dict[str, Any]) -> None:
        self._validator = SchemaValidator(schema)
        strict = strict_form(schema)
        asked, self._wrapped = strict or (schema, False)
        self.response_format: dict[str, Any] | None = None
        # Even outside strict mode OpenAI takes only an object, so any other schema is asked for in words alone.
        if asked.get("type") == "object":
            described = {"name": "answer", "strict": strict is not None, "schema": asked}
            self.response_format = {"type": "json_schema", "json_schema": described}
        shown = {"type": "object", "properties": {WRAPPER: schema}, "required": [WRAPPER]} if self._wrapped else schema
        self.in_words = f"Answer with JSON only, which fits this JSON Schema: {json.dumps(shown, ensure_ascii=False)}"
        arms = [schema, *(arm for arm in schema.get("anyOf") or schema.get("oneOf") or () if isinstance(arm, dict))]
        self._is_text = any(map(_takes_text, arms))

    def as_asked(self, value: Any) -> Any:
        """What the model would have to answer for that value."""
        return {WRAPPER: value} if self._wrapped else value

    def read(self, answer: str) -> Any:
        """The value in an answer, shaped like the user's schema. Raises a StepError that a retry can learn from."""
        try:
            value, breach = self._checked(self._value_in(answer), len(answer))
        except Endless:
            raise StepError(f"The schema {ENDLESS}", cause="schema without end", retry=False) from None
        except LIBRARY_TROUBLE as error:
            message = f"The answer {quote(answer)} cannot be checked against the schema: {_shortened(str(error))}."
            raise StepError(message, cause="the schema cannot be applied", retry=False) from None
        if breach is None:
            return value
        reason = f"does not fit the schema: {_explain(breach)}."
        rejection = Rejection(answer, f"It {reason}")
        raise StepError(f"The model's answer {reason}", cause="answer does not fit the schema", rejection=rejection)

    def checked(self, value: Any) -> tuple[Any, str | None]:
        """For a value that a person gives: that value as the schema spells it, and a clause on what is wrong."""
        text = json.dumps(value)
        try:
            value, breach = self._checked(json.loads(text), len(text))
        except (Endless, *LIBRARY_TROUBLE):
            return value, "it cannot be checked against the schema"
        return value, _explain(breach) if breach else None

    def _value_in(self, answer: str) -> Any:
        # Where text is wanted, a server that ignores the format may give it bare, with whatever brackets it holds.
        may_be_bare = self._is_text and not LOOKS_LIKE_JSON.search(answer)
        try:
            value = find_json(answer)
        except ValueError as error:
            if may_be_bare:
                return answer.strip()
            rejection = Rejection(answer, str(error))
            if isinstance(error, Ambiguous):
                message = f"The model gave more than one answer. {error}"
                raise StepError(message, cause="more than one answer", rejection=rejection) from None
            message = f"The model's answer {quote(answer)} is not JSON."
            raise StepError(message, cause="answer is not JSON", rejection=rejection) from None
        if self._wrapped and isinstance(value, dict) and value.keys() == {WRAPPER}:
            return value[WRAPPER]
        if may_be_bare and not isinstance(value, str) and self._checked(value, len(answer))[1]:
            return answer.strip()
        return value

    def _checked(self, value: Any, size: int) -> tuple[Any, ValidationError | None]:
        """The value with its fixes made, and the most telling fault that is left."""
        errors = self._validator.breaches(value, size)
        if fixes := {path: fixed for error in errors for path, fixed in _fixes(error).items()}:
            root = [value]
            for path, fixed in fixes.items():
                *parents, name = 0, *path
                holder: Any = reduce(getitem, parents, root)
                if fixed is None:
                    del holder[name]
                else:
                    holder[name] = fixed
            value = root[0]
            errors = self._validator.breaches(value, size)
        return value, best_match(errors) if errors else None

    def field_faults(self, fields: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
        """A form's fields as `read` would give them, and what is wrong with each by name, or with all under ""."""
        size = len(json.dumps(fields))
        try:
            fields, breach = self._checked(fields, size)
            errors = self._validator.breaches(fields, size) if breach else []
        except (Endless, *LIBRARY_TROUBLE):
            return fields, {"": "The answer cannot be checked against the form's schema."}
        faults: dict[str, str] = {}
        for error in errors:
            for name, fault in _faults_by_field(error):
                faults.setdefault(name, fault)
        return fields, faults


@lru_cache(maxsize=256)
def compile_schema(text: str) -> AnswerSchema:
    return AnswerSchema(json.loads(text))


def _takes_text(schema: dict[str, Any]) -> bool:
    choices = [*schema.get("enum", ()), schema.get("const")]
    return schema.get("type") == "string" or any(isinstance(choice, str) for choice in choices)


def _fixes(error: ValidationError) -> Fixes:
    """What would clear this error, if that is all there is to it."""
    path = tuple(error.absolute_path)
    if error.instance is None:
        return {path: None} if path and isinstance(path[-1], str) else {}
    if isinstance(error.instance, str) and error.validator in ("enum", "const"):
        rule: Any = error.validator_value
        choices = rule if error.validator == "enum" else [rule]
        like = {each for each in choices if isinstance(each, str) and _folded(each) == _folded(error.instance)}
        return {path: like.pop()} if len(like) == 1 else {}
    arms = ([_fixes(inner) for inner in errors] for _, errors in groupby(error.context or (), key=_arm))
    ways = [{path: fixed for fixes in found for path, fixed in fixes.items()} for found in arms if all(found)]
    # Two arms may each have the choice, in cases of their own.
    agree = all(way.get(path, fixed) == fixed for way in ways[1:] for path, fixed in ways[0].items())
    return ways[0] if ways and agree else {}


def _folded(choice: str) -> str:
    return unicodedata.normalize("NFC", choice).strip().casefold()


def _arm(error: ValidationError) -> Any:
    return error.relative_schema_path[0] if error.relative_schema_path else None


def _faults_by_field(error: ValidationError) -> Iterator[tuple[str, str]]:
    path, instance = list(error.absolute_path), cast(Any, error.instance)
    if error.validator == "required":
        for place in ([*path, name] for name in cast(Any, error.validator_value) if name not in instance):
            yield str(place[0]), f"{quote(_place(place))} needs a value."
    elif not path:
        yield "", f"The answer does not fit: {_explain(error)}."
    elif error.validator == "enum":
        choices = listed([as_text(choice) for choice in cast(Any, error.validator_value) if choice is not None])
        yield str(path[0]), f"{quote(_place(path))} must be one of {choices}, not {quote(as_text(instance))}."
    elif error.validator == "type":
        types = [rule] if isinstance(rule := cast(Any, error.validator_value), str) else rule
        wanted = " or ".join(TYPE_NAMES.get(each, each) for each in types)
        yield str(path[0]), f"{quote(_place(path))} must be {wanted}, not {describe(instance)}."
    else:
        yield str(path[0]), f"{quote(_place(path))} does not fit: {_shortened(best_match([error]).message)}."


def _explain(error: ValidationError | SchemaError) -> str:
    place = _place(error.absolute_path)
    return _shortened(f"at {place}, {error.message}" if place else error.message)


def _place(path: Iterable[str | int]) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")


def _shortened(text: str) -> str:
    """Keeps both ends, since jsonschema writes the value first and what is wrong with it last."""
    half = LONGEST_REASON // 2
    return text if len(text) <= LONGEST_REASON else f"{text[:half]} … {text[-half:]}"
