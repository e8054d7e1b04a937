"""`read_as: rows`: a fetched CSV, workbook or JSON file, read as an upload is."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from w3lib.encoding import http_content_type_encoding

from graph.cells import DateOrder, DecimalSign
from graph.files import without_files
from graph.problems import Refusal
from graph.values import quote
from runtime.documents.archives import unpacked
from runtime.documents.file import OFFICE_SIGNATURE, ZIP_SIGNATURE, File
from runtime.errors import StepError
from runtime.network.masking import Masks
from runtime.tables import MAX_ROWS, Reading, StoredTable, TableError, read_files
from runtime.tables.headers import MOST_HEADER_ROWS
from runtime.web.bodies import media_type_of
from runtime.web.downloads import check_for_secrets, name_in
from runtime.web.json_text import is_json

# A list inside an output is no dataset, so it is held whole, which takes several times its JSON.
LARGEST_LIST_MB = 50

_HEAD = 2**16
_EXTENSIONS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".txt")
_BY_TYPE = {"tab-separated": ".tsv", "csv": ".csv", "ndjson": ".jsonl", "jsonl": ".jsonl", "json": ".json"}
_MARKUP = re.compile(r"<(?:!doctype|!--|\?xml|(?:html|head|body|meta|title|script|form|div|table|h1|p)[\s>])", re.I)
_SURELY_JSON = re.compile(r'\{\s*"|\[\s*[{\[\]]')
_WORKBOOK_PART = re.compile(
    rb"PK\x03\x04.{26}(?:xl/|_rels/|docProps/|\[Content_Types\]|mimetype|content\.xml)", re.DOTALL
)


class RowOptions(BaseModel):
    """Those of an upload. They are not strict, since the editor's form and a cell give text."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    format: Literal["csv", "workbook", "json", "jsonl", "lines"] | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    skip: Annotated[int, Field(ge=0, le=MAX_ROWS)] | None = None
    skip_last: Annotated[int, Field(ge=0, le=MAX_ROWS)] | None = None
    header: bool | None = None
    header_rows: Annotated[int, Field(ge=1, le=MOST_HEADER_ROWS)] | None = None
    list: str | None = None
    decimal: DecimalSign | None = None
    dates: DateOrder | None = None


@dataclass(frozen=True)
class Rows:
    entries: list[Any]
    notes: list[str]
    """On what was skipped or assumed."""
    notation: list[dict[str, Any]]
    """For numbers and for dates, if a cell has two readings: that `cell`, its `setting`, the file's `choice`, whether
    that `is_chosen` by the step, and a workbook's `real_numbers`."""


def check_list_size(size: int, advice: str) -> None:
    """`size` is in bytes of JSON."""
    if size > LARGEST_LIST_MB * 2**20:
        message = f"The list is larger than {LARGEST_LIST_MB} MB as JSON, the most that a request can give. {advice}"
        raise StepError(message, cause=f"the list is larger than {LARGEST_LIST_MB} MB", retry=False)


def rows_of(content: bytes | Path, headers: Mapping[str, str], address: str, reading: Reading, masks: Masks) -> Rows:
    """It blocks. `address` is where the reply came from, masked."""
    content_type = headers.get("content-type", "")
    file = _named(
        File(name_in(masks.text(headers.get("content-disposition", "")), address, masks), content), content_type
    )
    try:
        table = _read(file, reading, content_type)
    except Refusal as refusal:
        # The reason may quote a part of a secret, which no mask would recognise.
        check_for_secrets(file, masks)
        advice = ' Options go in "reading" (Reading options).' if "option" in str(refusal) else ""
        message = f"The reply cannot be read as rows. {masks.text(str(refusal))}{advice}"
        raise StepError(message, cause="the reply cannot be read as rows", retry=False) from None
    check_list_size(table.rows.size, "Download the file and attach it as an input, which may be larger.")
    entries = [entry for page in table.rows.pages() for entry in masks.value(without_files(page))]
    notation = [
        {
            "setting": each.setting,
            "cell": masks.text(each.cell),
            "choice": getattr(table.notation, each.setting),
            "is_chosen": bool(getattr(reading, each.setting)),
            "real_numbers": masks.value(sorted(table.real_numbers)) if each.setting == "decimal" else [],
        }
        for each in table.examples
    ]
    return Rows(entries, masks.value(table.notes), notation)


def _read(file: File, reading: Reading, content_type: str) -> StoredTable:
    with unpacked([file]) as files:
        if len(files) > 1 or any(each.kind != "other" for each in files):
            what = "holds several files" if len(files) > 1 else "is a document, and no CSV, workbook or JSON file"
            raise TableError(f"{quote(file.name)} {what}. To keep it, set Read as to File.")
        table = read_files(files, reading)
        if table.documents:
            raise TableError(f"{quote(file.name)} is no CSV, workbook or JSON file. To keep it, set Read as to File.")
        # Servers name UTF-8 and Latin-1 by default. Any other charset was chosen, and counts for more than a guess.
        declared = http_content_type_encoding(content_type) or "utf-8"
        is_guessed = not reading.encoding and not (table.reading.encoding or "utf").startswith("utf")
        if is_guessed and declared not in ("utf-8", "cp1252", table.reading.encoding) and "utf" not in declared:
            with suppress(Refusal):
                return read_files(files, replace(reading, encoding=declared))
        return table


def _named(file: File, content_type: str) -> File:
    """With the extension by which an upload's reader is chosen. The bytes decide, since servers mislabel files."""
    head, media_type = file.head(_HEAD), media_type_of(content_type)
    if File("", head).kind != "other":
        return file
    if head.startswith((ZIP_SIGNATURE, OFFICE_SIGNATURE)):
        is_archive = head.startswith(ZIP_SIGNATURE) and not _WORKBOOK_PART.search(head)
        extension = ".zip" if is_archive else ".xlsx"
    else:
        # Without NULs, UTF-16 reads as ASCII does.
        start = head.replace(b"\0", b"").decode("latin-1").lstrip("\xef\xbb\xbf\xfe\xff \t\r\n")
        if _MARKUP.match(start) or (start.startswith("<") and "html" in media_type):
            raise StepError(
                "The service sent a web page (HTML) or XML, and no CSV, workbook or JSON file. It may be a login "
                "page. Use the address that downloads the file, and one that needs no login. For a Google Sheet, "
                "choose File, Share, Publish to web, and CSV.",
                cause="the reply is a web page, and no file of rows",
                retry=False,
            )
        extension = _extension_of_text(start, file.extension, media_type)
    return File(PurePosixPath(file.name).stem + extension, file.content)


def _extension_of_text(start: str, named: str, media_type: str) -> str:
    labelled = next((extension for word, extension in _BY_TYPE.items() if word in media_type), None)
    said = named if named in _EXTENSIONS else labelled
    if _SURELY_JSON.match(start) or (start.startswith(("[", "{")) and ("json" in (said or "") or is_json(start))):
        first, _, rest = start.partition("\n")
        return ".jsonl" if said in (".jsonl", ".ndjson") or (rest.strip() and is_json(first)) else ".json"
    return said if said in (".tsv", ".txt", ".jsonl", ".ndjson") else ".csv"
