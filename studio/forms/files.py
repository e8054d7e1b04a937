"""A person's file between its preview and its run, and matching its columns to those that the flow reads.

The rows wait in the storage under a signed key. No record names them until a run does, so retention erases those that
never got one.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

from django.core import signing

from graph.cells import CellError, find_column
from graph.cells.columns import bare_name
from graph.datasets import Dataset
from graph.files import without_files
from graph.problems import Refusal
from graph.values import quote
from graph.wording import nearest
from runtime.datasets.indexed import indexed
from runtime.documents.file import File
from runtime.tables import Reading, StoredTable, read_files
from runtime.tables.reading import is_plain_text
from runtime.tables.table import with_rows
from studio.fields import dump_json
from studio.flows.attachments.attaching import InputFile, input_file, save_cell_types
from studio.forms.fields import Field, NeededColumn
from studio.storage.blobs import read_blob, save_blob
from studio.storage.models import Blob
from studio.storage.references import keep_named
from studio.storage.values import open_dataset, save_dataset
from studio.triggers.models import Trigger

GONE = "This file is no longer here. Add it again."
_PUNCTUATION = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class KeptFile:
    rows: str
    """The blob of its dataset."""
    length: int
    columns: list[str]
    has_documents: bool
    source: InputFile


def read_for(fields: Sequence[Field], files: Sequence[File], how: Reading) -> tuple[StoredTable, Reading]:
    """A text is one document where the form asks for documents, and otherwise a list of its lines."""
    if fields and not how.format and all(each.takes_documents for each in fields) and is_plain_text(files):
        how = replace(how, format="documents")
    return _without_foreign_files(read_files(files, how)), how


def _without_foreign_files(table: StoredTable) -> StoredTable:
    """A file of JSON could otherwise name any stored file by its hash, and have the flow read that."""
    if table.reading.format not in ("json", "jsonl"):
        return table
    rows = indexed(entry for page in table.rows.pages() for entry in without_files(page))
    return with_rows(table, rows)


def keep_file(form: Trigger, user: Any, name: str, files: Sequence[File], table: StoredTable, how: Reading) -> str:
    """Gives the key, which holds only for this person and this form. The files themselves are stored already."""
    workspace, numbers = form.workspace_id, table.row_numbers
    source = input_file(name, save_cell_types(workspace, table), table.notation.as_json(), how, files[0].top)
    if numbers and numbers[-1] - numbers[0] < len(numbers):
        source["row_numbers"] = numbers[0]
    elif numbers:
        source["row_numbers"] = save_dataset(workspace, numbers).name
    rows = save_dataset(workspace, table.rows)
    kept = KeptFile(rows.name, len(rows), table.columns, bool(table.documents), source)
    listing = save_blob(workspace, dump_json(asdict(kept)).encode())
    keep_named(Blob(listing), workspace, rows.name, source)
    return _signer(form, user).sign(listing)


def kept_file(form: Trigger, user: Any, key: str) -> KeptFile:
    try:
        Blob.use(listing := _signer(form, user).unsign(key))
        return KeptFile(**json.loads(read_blob(listing)))
    except (signing.BadSignature, FileNotFoundError):
        raise Refusal(GONE) from None


def _signer(form: Trigger, user: Any) -> signing.Signer:
    return signing.Signer(salt=f"rows for form {form.pk} by {user.pk}")


@dataclass(frozen=True)
class Match:
    needed: NeededColumn
    column: str | None
    """The file's column that is read for it."""
    suggestion: str | None = None
    is_renamed: bool = False
    """The flow would not find that column under its own heading."""


def matches_for(field: Field, columns: Sequence[str], chosen: Mapping[str, str]) -> list[Match]:
    """Unless another is chosen, a column is found as an expression finds it. Anything looser is only suggested."""
    needed = {each.name for each in field.columns}
    for name, column in chosen.items():
        if name not in needed:
            raise Refusal(f"This form reads no column {quote(name)}.")
        if column not in columns:
            raise Refusal(f"The file has no column {quote(column)}.")
    matches = [_match(each, columns, chosen.get(each.name)) for each in field.columns]
    free = [column for column in columns if column not in {each.column for each in matches}]
    return [each if each.column else replace(each, suggestion=_alike(each.needed.name, free)) for each in matches]


def _match(needed: NeededColumn, columns: Sequence[str], chosen: str | None) -> Match:
    own = _found(needed.name, columns)
    holder = next(filter(None, (_found(each, columns) for each in needed.holders)), None)
    if (column := chosen or own) is None or column == holder:
        return Match(needed, holder)
    return Match(needed, column, is_renamed=column != (needed.name if needed.is_exact else own))


def _found(name: str, columns: Sequence[str]) -> str | None:
    """None also where several differ from it only in case or spacing."""
    try:
        return find_column(name, columns)
    except CellError:
        return None


def _alike(name: str, columns: Sequence[str]) -> str | None:
    by_letters = {_PUNCTUATION.sub("", bare_name(column)): column for column in reversed(columns)}
    letters = _PUNCTUATION.sub("", bare_name(name))
    within = (each for each in by_letters if len(letters) > 3 and letters in each)
    found = letters if letters in by_letters else next(within, None) or nearest(letters, by_letters)
    return by_letters[found] if found else None


def matched_rows(workspace_id: int, field: Field, file: KeptFile, matches: list[Match]) -> tuple[Dataset, InputFile]:
    """The rows with each matched column under the flow's name for it, and where they came from."""
    rows, source, names = open_dataset(file.rows), file.source.copy(), _new_names(field, file.columns, matches)
    if not names:
        return rows, source
    source["headings"] = {
        name: None if place else column for column, own in names.items() for place, name in enumerate(own)
    }
    if source["cell_types"]:
        types = _renamed(json.loads(read_blob(source["cell_types"])), names)
        source["cell_types"] = save_blob(workspace_id, dump_json(types).encode())
    return indexed(_renamed(row, names) for page in rows.pages() for row in page), source


def _new_names(field: Field, columns: Sequence[str], matches: list[Match]) -> dict[str, list[str]]:
    """For each column that changes, the names that it has from now on. It has several if it is matched to several."""
    names: dict[str, list[str]] = {}
    for match in sorted(matches, key=lambda each: each.is_renamed):
        if match.column:
            names.setdefault(match.column, []).append(match.needed.name if match.is_renamed else match.column)
    claimed = {bare_name(each.needed.name) for each in matches if each.is_renamed}
    claimed |= set(map(bare_name, field.added_columns))
    taken = {bare_name(name) for name in (*columns, *field.added_columns, *(each.name for each in field.columns))}
    for column in columns:
        if column not in names and bare_name(column) in claimed:
            names[column] = [next(name for name in _numbered(column) if bare_name(name) not in taken)]
            taken.add(bare_name(names[column][0]))
    return {column: list(dict.fromkeys(own)) for column, own in names.items() if set(own) != {column}}


def _numbered(column: str) -> Iterator[str]:
    return (f"{column}_{number}" for number in count(2))


def _renamed(row: Any, names: Mapping[str, list[str]]) -> Any:
    if not isinstance(row, dict):
        return row
    return {name: cell for column, cell in row.items() for name in names.get(column, (column,))}
