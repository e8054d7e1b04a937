"""The `{{ expression }}` language: parsed by Jinja, compiled once into closures, and bounded in what it builds."""

from graph.templates.errors import FillError, TemplateError
from graph.templates.recipients import compile_recipients
from graph.templates.template import (
    Reference,
    Template,
    compile_condition,
    compile_inputs,
    compile_number,
    compile_passed,
    compile_text,
    compile_value,
    compile_variables,
)
from graph.templates.urls import compile_url

__all__ = [
    "FillError",
    "Reference",
    "Template",
    "TemplateError",
    "compile_condition",
    "compile_inputs",
    "compile_number",
    "compile_passed",
    "compile_recipients",
    "compile_text",
    "compile_url",
    "compile_value",
    "compile_variables",
]
