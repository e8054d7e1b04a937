"""A file as a value: {"$file": its SHA-256, "name", "type", "size"}, with "page" if it stands for one page of a PDF.

It is plain JSON. The bytes stay in the workspace's storage.
"""

import re
from collections.abc import Iterator
from typing import Any

FILE_KEY = "$file"
DIGEST = re.compile("[0-9a-f]{64}")
_WRITTEN_WITH_TEXT = re.compile(r'"text": ?"(?:[^"\\]++|\\.)++", ?"file": ?\{"\$file"')


def is_file(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get(FILE_KEY), str) and bool(DIGEST.fullmatch(value[FILE_KEY]))


def file_value(digest: str, name: str, type: str, size: int) -> dict[str, Any]:
    return {FILE_KEY: digest, "name": name, "type": type, "size": size}


def without_files(value: Any) -> Any:
    """Renames the key of whatever looks like a file, or an outsider who knew a file's hash could have it read."""
    if isinstance(value, list):
        return list(map(without_files, value))
    if not isinstance(value, dict):
        return value
    renamed = {FILE_KEY: f"${FILE_KEY}"} if is_file(value) else {}
    return {renamed.get(key, key): without_files(entry) for key, entry in value.items()}


def without_whole_documents(written: str) -> str:
    """For a search for files that a text only names. A document's item that has its text is all there without it."""
    return _WRITTEN_WITH_TEXT.sub("", written) if FILE_KEY in written else written


def why_no_text(item: Any, key: Any) -> str | None:
    """For a document's item that has no `text`, if that is the key: the reason, and what to do."""
    if not (isinstance(item, dict) and str(key).lower() == "text" and is_file(item.get("file"))):
        return None
    if isinstance(problem := item.get("problem"), str):
        return problem
    return "It is a scan or a photo. Give its file to a Model step under Attachments, in place of its text."


def as_identified(item: Any) -> Any:
    """What makes a document's item the same one in a later run. Any other value is given back.

    Its folder depends on what else was packed with it. And one whose text is all of it may have been saved again.
    """
    if not (isinstance(item, dict) and is_file(item.get("file"))):
        return item
    ignored = ("folder", "file") if "text" in item and "problem" not in item else ("folder",)
    return {key: value for key, value in item.items() if key not in ignored}


def files_in(value: Any) -> Iterator[dict[str, Any]]:
    """At any depth, in order. Text that looks like one is none, and a dataset is not read."""
    if is_file(value):
        yield value
    elif isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from files_in(entry)


def page_meant(file: dict[str, Any]) -> int | None:
    page = file.get("page")
    return page if type(page) is int else None
