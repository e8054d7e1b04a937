"""A step's settings as they would be filled in for one item, by the evaluator that runs use."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from graph.choices import OpenField, open_fields
from graph.files import is_file
from graph.kinds import COMPILERS, Filling
from graph.plan import PlanNode
from graph.structural import ListSettings
from graph.templates import FillError, TemplateError, compile_text, compile_value
from graph.templates.bounds import write
from graph.templates.syntax import split, texts_in
from graph.text import shortened_with_length
from graph.values import as_text
from runtime.frames import Lookup
from studio.trials.known import LARGEST_READ, NotKnown

PartKind = Literal["written", "filled", "unknown", "error"]

LONGEST_PART = 2000
MOST_PARTS = MOST_SETTINGS = 100


@dataclass(frozen=True)
class Part:
    """An unknown part's text is its expression, and an error's is its message."""

    kind: PartKind
    text: str
    note: str = ""


@dataclass(frozen=True)
class FilledSetting:
    name: str
    key: str
    """Where the text is within a setting that is a list or an object."""
    parts: list[Part]


def filled_settings(node: PlanNode, lookup: Lookup) -> list[FilledSetting]:
    """Those that hold an expression. A loop's are left to its items, and a list step's to its effect."""
    if not node.kind or node.body or node.is_a(ListSettings):
        return []
    # A setting's own name has a value only while the step runs.
    fillings = {name: filling for name, filling in node.kind.fillings().items() if name not in node.kind.locals()}
    filled = (each for name, filling in fillings.items() for each in _setting(name, node, filling, lookup))
    return list(islice(filled, MOST_SETTINGS))


def _setting(name: str, node: PlanNode, filling: Filling, lookup: Lookup) -> Iterator[FilledSetting]:
    written = node.config.get(name)
    if filling == "choices":
        return (FilledSetting(name, field.name, [_choices(field, lookup)]) for field in open_fields(written))
    return (FilledSetting(name, key, _parts(text, filling, lookup)) for key, text in texts_in(written) if "{{" in text)


def _choices(field: OpenField, lookup: Lookup) -> Part:
    try:
        choices = [as_text(each) for each in field.template().fill(lookup) if each is not None]
    except NotKnown as unknown:
        return Part("unknown", field.text.strip("{} ")[:LONGEST_PART], str(unknown))
    except TemplateError:
        return _cut("written", field.text)
    except FillError as error:
        return Part("error", str(error))
    return _cut("filled", f"One of {len(choices):,}: {', '.join(choices)}")


def _parts(text: str, filling: Filling, lookup: Lookup) -> list[Part]:
    """Piece by piece, so that what is known shows beside what is not."""
    if filling == "value" and (names := _file_names(text, lookup)):
        return [_cut("filled", ", ".join(names))]
    try:
        pieces = list(islice(split(text), MOST_PARTS + 1))
        parts = [_cut("written", each) if isinstance(each, str) else _filled(each.code, lookup) for each in pieces]
        # These two are more than their pieces: values are percent-encoded, or must give true or false.
        if filling in ("url", "condition") and all(part.kind in ("written", "filled") for part in parts):
            return [_cut("filled", write(COMPILERS[filling](text).fill(lookup)))]
    except TemplateError:
        # It is being typed, and the list of problems says what is wrong with it.
        return [_cut("written", text)]
    except (FillError, NotKnown) as error:
        return [Part("error", str(error))]
    return parts if len(parts) <= MOST_PARTS else [*parts[:-1], Part("written", "…")]


def _file_names(text: str, lookup: Lookup) -> list[str]:
    """If the setting is a file or a list of files, whose JSON would tell a person little."""
    with suppress(TemplateError, FillError, NotKnown):
        files = value if isinstance(value := compile_value(text).fill(lookup), list) else [value]
        if all(map(is_file, files)):
            return [as_text(file.get("name")) + (f" (page {file['page']})" if "page" in file else "") for file in files]
    return []


def known_text(text: str, lookup: Lookup) -> tuple[str, bool]:
    """All that is known of a text once it is filled in, and whether that is the whole of it."""
    try:
        return compile_text(text).fill(lookup), True
    except TemplateError:
        return text, False
    except (NotKnown, FillError):
        pass
    known, size = [], 0
    for piece in split(text):
        with suppress(NotKnown, FillError):
            known.append(piece if isinstance(piece, str) else compile_text("{{" + piece.code + "}}").fill(lookup))
            if (size := size + len(known[-1])) > LARGEST_READ:
                break
    return "".join(known), False


def _filled(code: str, lookup: Lookup) -> Part:
    try:
        return _cut("filled", compile_text("{{" + code + "}}").fill(lookup))
    except NotKnown as unknown:
        return Part("unknown", code.strip()[:LONGEST_PART], str(unknown))
    except TemplateError:
        return _cut("written", "{{" + code + "}}")
    except FillError as error:
        return Part("error", str(error))


def _cut(kind: PartKind, text: str) -> Part:
    return Part(kind, shortened_with_length(text, LONGEST_PART))
