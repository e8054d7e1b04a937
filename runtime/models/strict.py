"""Rewrites a user's schema into the part of JSON Schema that OpenAI's strict mode takes.

There the root is an object, every object is closed and requires all its fields, and few keywords are known.
The result only steers the model: the answer is checked against the user's own schema.
"""

import json
from typing import Any
from urllib.parse import unquote

WRAPPER = "value"
"""The one field of the object that is put around any other root."""

MOST_PROPERTIES, MOST_LEVELS, MOST_ENUM_VALUES, MOST_CHARACTERS = 5000, 10, 1000, 120_000
LARGE_ENUM, MOST_LARGE_ENUM_CHARACTERS = 250, 15_000
FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
NUMBER_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
KEPT = {"number": NUMBER_BOUNDS, "integer": NUMBER_BOUNDS, "array": ("minItems", "maxItems")}
# Servers differ in which of these they can enforce, and refuse the rest, so the model is told them in words.
TOLD = ("pattern", "minLength", "maxLength", "uniqueItems", "contains", "not")
# Leaving one of these out could forbid an answer that the user's schema needs, and not just allow more.
SHAPING = frozenset({"allOf", "if", "patternProperties", "prefixItems", "dependentSchemas", "dependentRequired",
                     "dependencies", "$dynamicRef", "$recursiveRef", "minProperties"})  # fmt: skip
TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}

Schema = dict[str, Any]


class _Inexpressible(Exception):
    pass


def strict_form(schema: Schema) -> tuple[Schema, bool] | None:
    """The strict schema and whether it wraps the value, or None if strict mode cannot say what the schema does."""
    rewriter = _Rewriter(schema)
    try:
        root = rewriter.rewrite(schema, 1)
        wrapped = root.get("type") != "object"
        if wrapped:
            rewriter = _Rewriter(schema)
            root = rewriter.closed({WRAPPER: rewriter.rewrite(schema, 2)})
    except _Inexpressible:
        return None
    return ({**root, "$defs": rewriter.definitions} if rewriter.definitions else root), wrapped


class _Rewriter:
    def __init__(self, root: Schema) -> None:
        self.root = root
        self.definitions: dict[str, Schema] = {}
        self._names: dict[str, str] = {}
        self._properties = self._enum_values = self._characters = 0

    def rewrite(self, schema: Any, level: int) -> Schema:
        if not isinstance(schema, dict) or SHAPING & schema.keys() or ("$id" in schema and schema is not self.root):
            raise _Inexpressible
        arms = schema.get("anyOf") or schema.get("oneOf")
        if (arms or "$ref" in schema) and schema.keys() & {"properties", "items", "required"}:
            raise _Inexpressible
        if "$ref" in schema:
            return self._reference(schema["$ref"], level)
        if arms:
            choices = [self.rewrite(arm, level) for arm in arms]
        elif "enum" in schema or "const" in schema:
            choices = self._enums([schema["const"]] if "const" in schema else schema["enum"])
        else:
            choices = [self._typed(name, schema, level) for name in _types(schema)]
        rewritten = choices[0] if len(choices) == 1 else {"anyOf": choices}
        description = _description(schema)
        return {**rewritten, "description": description} if description and "$ref" not in rewritten else rewritten

    def closed(self, properties: dict[str, Schema]) -> Schema:
        self._properties += len(properties)
        self._count(list(properties))
        return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}

    def _typed(self, name: str, schema: Schema, level: int) -> Schema:
        if name in ("object", "array") and level > MOST_LEVELS:
            raise _Inexpressible
        if name == "object":
            return self._object(schema, level)
        rewritten: Schema = {"type": name}
        rewritten |= {key: schema[key] for key in KEPT.get(name, ()) if type(schema.get(key)) in (int, float)}
        if name == "array":
            rewritten["items"] = self.rewrite(schema.get("items"), level + 1)
        if name == "string" and schema.get("format") in FORMATS:
            rewritten["format"] = schema["format"]
        return rewritten

    def _object(self, schema: Schema, level: int) -> Schema:
        fields, required, others = schema.get("properties", {}), schema.get("required", []), "additionalProperties"
        is_map = schema.get(others) not in (None, False) or (not fields and schema.get(others) is not False)
        if is_map or not fields.keys() >= set(required):
            raise _Inexpressible
        properties = {name: self.rewrite(field, level + 1) for name, field in fields.items()}
        return self.closed({name: field if name in required else _or_null(field) for name, field in properties.items()})

    def _enums(self, values: list[Any]) -> list[Schema]:
        if not values or any(type(value) not in TYPES for value in values):
            raise _Inexpressible
        self._enum_values += len(values)
        if self._count(values) > MOST_LARGE_ENUM_CHARACTERS and len(values) > LARGE_ENUM:
            raise _Inexpressible
        by_type: dict[str, list[Any]] = {}
        for value in values:
            by_type.setdefault(TYPES[type(value)], []).append(value)
        return [{"type": name} if name == "null" else {"type": name, "enum": of} for name, of in by_type.items()]

    def _reference(self, pointer: str, level: int) -> Schema:
        if pointer not in self._names:
            name = self._names[pointer] = f"part{len(self._names) + 1}"
            self.definitions[name] = self.rewrite(self._follow(pointer), level)
        return {"$ref": f"#/$defs/{self._names[pointer]}"}

    def _follow(self, pointer: str) -> Any:
        start, *keys = unquote(pointer).split("/")
        target: Any = self.root if start == "#" else None
        for key in keys:
            target = target.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(target, dict) else None
        return target

    def _count(self, literals: list[Any]) -> int:
        """Counts names or values towards the limits on a schema's size, and gives their length."""
        texts = [literal for literal in literals if isinstance(literal, str)]
        length = sum(map(len, texts))
        self._characters += length
        if (
            self._properties > MOST_PROPERTIES
            or self._enum_values > MOST_ENUM_VALUES
            or self._characters > MOST_CHARACTERS
            # Strict mode refuses a name or a value that JSON has to escape.
            or any('"' in text or "\\" in text or not text.isprintable() for text in texts)
        ):
            raise _Inexpressible
        return length


def _description(schema: Schema) -> str:
    told = {key: schema[key] for key in TOLD if key in schema}
    rules = f" Must fit {json.dumps(told, ensure_ascii=False)}" if told else ""
    return f"{schema.get('description') or schema.get('title') or ''}{rules}".strip()


def _types(schema: Schema) -> list[str]:
    declared = schema.get("type") or ("object" if "properties" in schema else "array" if "items" in schema else None)
    if declared is None:
        raise _Inexpressible
    return [declared] if isinstance(declared, str) else declared


def _or_null(schema: Schema) -> Schema:
    """How strict mode says that a field may be left out."""
    bare = {key: value for key, value in schema.items() if key != "description"}
    arms = bare.get("anyOf", [bare])
    if any(arm.get("type") == "null" for arm in arms):
        return schema
    return {"anyOf": [*arms, {"type": "null"}]} | {key: schema[key] for key in schema.keys() - bare.keys()}
