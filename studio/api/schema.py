"""What the OpenAPI schema says of every route."""

from typing import Any

ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
OTHER_ANSWERS = {
    "4XX": "The request is refused, or its caller may not do or see this.",
    "503": "The studio cannot use its database or its files just now.",
}


def with_errors(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """A hook of drf-spectacular's. Each route describes only the errors that hold more than a sentence."""
    result["components"]["schemas"]["Error"] = ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            for status, description in OTHER_ANSWERS.items():
                operation["responses"][status] = {"content": content, "description": description}
    return result
