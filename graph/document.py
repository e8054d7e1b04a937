"""The outer shape of a flow document. Whatever has this shape can be saved and opened, errors and all."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from graph.column_choices import ColumnChoices
from graph.problems import Problem, Refusal
from graph.values import check_json, describe
from graph.wording import explain

FORMAT = 1
MAX_NODES = 5_000
MAX_EDGES = 20_000
MAX_NOTES = 1_000
MAX_NAME = 200


class Point(BaseModel):
    model_config = ConfigDict(strict=True)

    x: float
    y: float


class Size(BaseModel):
    model_config = ConfigDict(strict=True)

    width: float
    height: float


class Unfinished(BaseModel):
    """Text typed into the editor that the setting called `label` cannot take, and why."""

    model_config = ConfigDict(strict=True)

    label: str
    text: str
    message: str


class Node(BaseModel):
    """Other keys are the step's policies, which the validator checks."""

    model_config = ConfigDict(strict=True, extra="allow")

    id: str
    kind: str
    config: dict[str, Any] = Field(default_factory=dict)
    parent: str | None = None
    title: str | None = None
    position: Point | None = None
    size: Size | None = None
    collapsed: bool | None = None
    unfinished: dict[str, Unfinished] | None = None


class Edge(BaseModel):
    model_config = ConfigDict(strict=True)

    source: str = Field(alias="from")
    target: str = Field(alias="to")
    port: str | None = None


class Note(BaseModel):
    model_config = ConfigDict(strict=True)

    id: str
    text: str
    position: Point
    size: Size


class Document(BaseModel):
    model_config = ConfigDict(strict=True)

    format: int
    name: str = Field("Untitled flow", max_length=MAX_NAME)
    nodes: list[Node] = Field(max_length=MAX_NODES)
    edges: list[Edge] = Field(default_factory=list, max_length=MAX_EDGES)
    notes: list[Note] = Field(default_factory=list, max_length=MAX_NOTES)
    columns: dict[str, ColumnChoices] = Field(default_factory=dict)
    """By the id of the loop, or of the step that gives the list."""


def parse_document(raw: Any) -> Document:
    """Raises Refusal if `raw` is not a flow document of this format."""
    if not isinstance(raw, dict):
        raise not_a_flow(f"A flow document is a JSON object with format, nodes and edges, but this is {describe(raw)}.")
    version = raw.get("format")
    if type(version) is int and version > FORMAT:
        raise not_a_flow(f"This flow has format {version}, and this Loop Studio reads {FORMAT}. Upgrade to open it.")
    if type(version) is not int or version != FORMAT:
        raise not_a_flow(f'This is not a flow document: it needs "format": {FORMAT}.')
    try:
        check_json(raw)
        return Document.model_validate(raw)
    except ValidationError as error:
        raise not_a_flow(*(f"In the document, {fault}" for fault in explain(error, Document))) from None
    except ValueError as error:
        raise not_a_flow(f"This flow document cannot be read: {error}") from None


def not_a_flow(*messages: str) -> Refusal:
    return Refusal.because_of([Problem("bad_document", None, message) for message in messages])
