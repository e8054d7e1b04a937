"""A file as a value: {"$file": its SHA-256, "name", "type", "size"}, with "page" if it stands for one page of a PDF.

It is plain JSON. The bytes stay in the workspace's storage. A page may also have "content": a digest of that page
alone, and after it a check that ties the digest to this file and page.
"""

import hashlib
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeGuard

from graph.replies import is_reply

FILE_KEY = "$file"
DIGEST = re.compile("[0-9a-f]{64}")
_NESTED = dict, list
_WRITTEN_WITH_TEXT = re.compile(r'"text": ?"(?:[^"\\]++|\\.)++", ?"file": ?\{"\$file"')


def is_file(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get(FILE_KEY), str) and bool(DIGEST.fullmatch(value[FILE_KEY]))


def has_fields(value: Any) -> TypeGuard[dict[str, Any]]:
    """Whether it is spread over columns. A file is one value, though it is written as an object."""
    return isinstance(value, dict) and not (FILE_KEY in value and is_file(value))


def file_value(digest: str, name: str, type: str, size: int) -> dict[str, Any]:
    return {FILE_KEY: digest, "name": name, "type": type, "size": size}


def page_value(file: dict[str, Any], page: int, digest: str | None) -> dict[str, Any]:
    value = {**file, "page": page}
    return value | {"content": _with_check(digest, value)} if digest else value


def _with_check(digest: str, page: dict[str, Any]) -> str:
    check = hashlib.sha256(f"{digest} {page[FILE_KEY]} {page_meant(page)}".encode(errors="replace")).hexdigest()
    return f"{digest}-{check[:12]}"


def content_of(file: dict[str, Any]) -> list[Any]:
    """Equal for two values only if they stand for the same content.

    A step may copy a page's value and give it another "page" or "$file". The digest then fails its check, and the
    value counts by its file's hash and its number.
    """
    written = file.get("content")
    if isinstance(written, str) and written == _with_check(digest := written.partition("-")[0], file):
        return [digest, "page"]
    return [file[FILE_KEY], page_meant(file)]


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


def by_content(value: Any) -> Any:
    """The value with each page in it as its name and content, which stay the same when its PDF gains other pages."""
    return _replaced(value, lambda part: _page_by_content(part) if is_file(part) else part)


def as_body(value: Any) -> Any:
    """All that a service is told of a file that is a request's whole body, which has no name."""
    return [*content_of(value), value.get("type")] if is_file(value) else value


def as_identified(item: Any) -> Any:
    """What makes an item that is or holds documents the same one in a later run. Any other is given back as it is.

    A document's folder depends on what else was packed with it. And one whose text is all of it may have been saved
    again, so that it is then its name and text, as which 0.1.0 knew it.
    """
    return _replaced(item, _identified)


def as_unnamed(item: Any) -> Any:
    """As `as_identified`, but also the same after its files are renamed, its pages have moved, or a reply in it
    has come again with other headers, such as its date.
    """
    return _replaced(item, _unnamed)


def _identified(part: dict[str, Any]) -> dict[str, Any]:
    if is_file(part):
        return _page_by_content(part)
    if not is_file(part.get("file")):
        return part
    ignored = ("folder", "file") if "text" in part and "problem" not in part else ("folder",)
    return {key: value for key, value in part.items() if key not in ignored}


def _unnamed(part: dict[str, Any]) -> dict[str, Any]:
    if is_file(part):
        return {"content": content_of(part)}
    if is_reply(part):
        return part | {"headers": None}
    if not is_file(part.get("file")):
        return part
    # A `name` that is not the file's may be a person's, who is sent the same file as the others.
    ignored = [key for key in ("name", "page") if part.get(key) == part["file"].get(key)]
    return {key: value for key, value in _identified(part).items() if key not in ignored}


def _page_by_content(file: dict[str, Any]) -> dict[str, Any]:
    return file if page_meant(file) is None else {"name": file.get("name"), "content": content_of(file)}


def _replaced(value: Any, change: Callable[[dict[str, Any]], dict[str, Any]]) -> Any:
    """With `change` made to each object, from the outside in. Where nothing changes, it gives the value itself."""
    if isinstance(value, dict):
        value = change(value)
    elif not isinstance(value, list):
        return value
    entries = value.items() if isinstance(value, dict) else enumerate(value)
    changed = value
    for key, entry in entries:
        if isinstance(entry, _NESTED) and (new := _replaced(entry, change)) is not entry:
            changed = value.copy() if changed is value else changed
            changed[key] = new
    return changed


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
