"""A digest of each page of a PDF, which stays the same while other pages are added, removed or moved.

It covers the objects that the page is drawn from, and not their numbers or places in the file. Stored results are found
by it, so a change to it makes people pay again. Where there is doubt a page gets none, and counts by its file's hash.
"""

import hashlib
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pypdf import PdfReader
from pypdf.generic import (
    BooleanObject,
    ByteStringObject,
    FloatObject,
    IndirectObject,
    NameObject,
    NullObject,
    NumberObject,
    StreamObject,
    TextStringObject,
)

from runtime.documents.file import File
from runtime.documents.pdf_pages import SECONDS_FOR_A_PAGE
from runtime.subprocesses import cpu_limit

_INHERITED = ("/Resources", "/MediaBox", "/CropBox", "/Rotate")
_BOXES = ("/CropBox", "/BleedBox", "/TrimBox", "/ArtBox")
# These lead from an annotation to others, or number it within the file.
_BESIDE_ANNOTATION = ("/P", "/Parent", "/Kids", "/Popup", "/IRT", "/StructParent")
_FORM_DEFAULTS = ("/DA", "/DR", "/Q", "/NeedAppearances")
# Many programs give all pages one list of the file's pictures and fonts, which grows with each page that is added.
_USED_BY_NAME = ("/XObject", "/Font")
# An object with one of these keys is or has a drawing of its own, which may use any of the page's resources.
_DRAWING_KEYS = frozenset(("/BBox", "/CharProcs", "/AP", "/PatternType", "/G"))
_NAME = re.compile(rb"/[\w.+-]++")
_OPERATOR = re.compile(rb"(?<![A-Za-z])(?:Do|Tf)(?![A-Za-z])")
_OPERATOR_WITH_NAME = re.compile(rb"/[\w.+-]{1,100}+\s++(?:Do|[\d.+-]++\s++Tf)(?![A-Za-z])")
_LARGEST_UNPACKED = 50 * 2**20


class _Part(NamedTuple):
    digest: bytes
    draws: bool = False
    """It holds a drawing of its own."""
    has_fields: bool = False


class _Unsure(Exception):
    """The objects refer to each other in a circle, or one is damaged."""


def page_digests(file: File, texts: Sequence[str]) -> list[str | None]:
    """`texts` are those of its pages as PDFium reads them. PDFium draws them too, so both must find the same pages."""
    # Strictly, since two libraries may repair a damaged file in different ways. Damage can cause nearly any error.
    with suppress(Exception), file.open() as content:
        with cpu_limit(SECONDS_FOR_A_PAGE + len(texts) / 100):
            reader = PdfReader(content, strict=True)
            pages, objects = list(_pages(reader.root_object["/Pages"], {}, set())), _Objects(reader)
        return [objects.page_digest(page, text) for page, text in zip(pages, texts, strict=True)]
    return [None] * len(texts)


def _pages(node: Any, inherited: dict[str, Any], seen: set[int]) -> Iterator[dict[str, Any]]:
    """Each with what it inherits. pypdf's own list of pages does not check that the tree is consistent."""
    if id(node) in seen:
        raise _Unsure
    seen.add(id(node))
    entries = inherited | _entries(node)
    if "/Kids" not in node:
        yield entries
        return
    passed_on = {key: entries[key] for key in _INHERITED if key in entries}
    for kid in map(_resolved, node["/Kids"]):
        if kid["/Parent"] is not node:
            raise _Unsure
        yield from _pages(kid, passed_on, seen)


class _Objects:
    """Those of one file. Each is read once, however many pages share it."""

    def __init__(self, reader: PdfReader) -> None:
        self._reader = reader
        self._known: dict[tuple[Any, ...], tuple[Any, Any]] = {}
        catalog = _entries(reader.root_object)
        if "/OCProperties" in catalog:
            self._name_layers(_resolved(catalog["/OCProperties"]))
        form = _entries(_resolved(catalog.get("/AcroForm", {})))
        self._form_defaults = {key: form[key] for key in _FORM_DEFAULTS if key in form}

    def page_digest(self, page: dict[str, Any], text: str) -> str | None:
        with suppress(Exception), cpu_limit(SECONDS_FOR_A_PAGE):
            contents, names = self._once(self._contents, page.get("/Contents", ()))
            annotations = self._once(self._annotations, page.get("/Annots", ()))
            defaults = dict.fromkeys(_BOXES, page["/MediaBox"]) | {"/Rotate": NumberObject(0)}
            shown = ("/MediaBox", *_BOXES, "/Rotate", "/UserUnit", "/Group")
            layout = self._dictionary({key: value for key, value in (defaults | page).items() if key in shown})
            resources = self._resources(page.get("/Resources", {}), None if annotations.draws else names)
            parts = [contents, annotations, layout, resources]
            if annotations.has_fields:
                # A field shows the value of any other with its name, wherever that is. The text has that value.
                parts += [self._part(self._form_defaults), _leaf(b"text", text.encode(errors="surrogatepass"))]
            return _joined(b"page", parts).digest.hex()
        return None

    def _once(self, work: Callable[[Any], Any], value: Any) -> Any:
        key = _key(work, value)
        if key not in self._known:
            # The value is kept, so that no other gets its id. Without a result, it is being worked on or has failed.
            self._known[key] = value, None
            self._known[key] = value, work(self._read(value))
        if (result := self._known[key][1]) is None:
            raise _Unsure
        return result

    def _read(self, value: Any) -> Any:
        found = _resolved(value)
        if isinstance(found, StreamObject):
            # pypdf would keep every picture of the file in memory.
            self._reader.resolved_objects.pop((value.generation, value.idnum), None)
        return found

    def _name_layers(self, settings: Any) -> None:
        """Whether a layer is shown is said in the file's settings, so two that look equal may differ."""
        layers = [_key(self._object, each) for each in settings["/OCGs"]]
        self._known |= {key: (None, _leaf(b"layer", b"%d" % place)) for place, key in enumerate(layers)}
        own = (self._dictionary(_entries(_resolved(each))) for each in settings["/OCGs"])
        whole = _joined(b"layers", [self._part(settings), *own])
        self._known |= {key: (None, _joined(b"layer", [whole, self._known[key][1]])) for key in layers}

    def _part(self, value: Any) -> _Part:
        is_shared = isinstance(value, IndirectObject | dict | list)
        part: _Part = self._once(self._object, value) if is_shared else self._object(value)
        return part

    def _object(self, value: Any) -> _Part:
        if isinstance(value, StreamObject):
            return self._stream(value)[0]
        if isinstance(value, dict):
            # Where a link leads does not show.
            is_page = value.get("/Type") == "/Page" and "/Parent" in value and "/Subtype" not in value
            return _leaf(b"another page", b"") if is_page else self._dictionary(_entries(value))
        if isinstance(value, list):
            return _joined(b"array", map(self._part, value))
        return _scalar(value)

    def _dictionary(self, entries: dict[str, Any]) -> _Part:
        pairs = ((_leaf(b"key", key.encode()), self._part(entries[key])) for key in sorted(entries))
        part = _joined(b"dictionary", (each for pair in pairs for each in pair))
        draws = not _DRAWING_KEYS.isdisjoint(entries) or _resolved(entries.get("/Subtype")) == "/Form"
        return part._replace(draws=part.draws or draws)

    def _stream(self, stream: StreamObject) -> tuple[_Part, bytes | None]:
        """Also its data, unless that is still encoded. Programs that join PDFs compress anew, but not pictures."""
        entries, data = _entries(stream), StreamObject.get_data(stream)
        entries.pop("/Length", None)
        is_deflated = entries.get("/Filter") in ("/FlateDecode", ["/FlateDecode"]) and "/DecodeParms" not in entries
        if is_deflated and entries.get("/Subtype") != "/Image" and (unpacked := _inflated(data)) is not None:
            data = unpacked
            del entries["/Filter"]
        part = _joined(b"stream", [self._dictionary(entries), _leaf(b"data", data)])
        return part, None if "/Filter" in entries else data

    def _contents(self, contents: Any) -> tuple[_Part, frozenset[str] | None]:
        """Also the names that they hold, if those are sure to include each picture and font that they use."""
        if isinstance(contents, StreamObject):
            part, data = self._stream(contents)
            if data is None or len(_OPERATOR.findall(data)) != len(_OPERATOR_WITH_NAME.findall(data)):
                return part, None
            return part, frozenset(name.decode() for name in set(_NAME.findall(data)))
        pieces = [self._once(self._contents, each) for each in contents]
        if len(pieces) == 1:
            return pieces[0][0], pieces[0][1]
        names = [each for _, each in pieces]
        return _joined(b"array", (part for part, _ in pieces)), None if None in names else frozenset().union(*names)

    def _resources(self, resources: Any, names: frozenset[str] | None) -> _Part:
        """Of its pictures and fonts only those with these names, unless the page may use others."""
        others, lists = self._once(self._resource_lists, resources)
        if names is not None and not others.draws:
            used = [self._dictionary({name: each[name] for name in names if name in each}) for each in lists]
            if not any(part.draws for part in used):
                return _joined(b"used", [others, *used])
        return _joined(b"all", [others, *map(self._part, lists)])

    def _resource_lists(self, resources: Any) -> tuple[_Part, list[dict[str, Any]]]:
        entries = _entries(resources)
        entries.pop("/ProcSet", None)
        lists = [self._once(_entries, entries.pop(key, {})) for key in _USED_BY_NAME]
        return self._dictionary(entries), lists

    def _annotations(self, annotations: Any) -> _Part:
        return _joined(b"array", (self._once(self._annotation, each) for each in annotations))

    def _annotation(self, annotation: Any) -> _Part:
        """A field inherits from its parents."""
        entries = _entries(annotation)
        own = self._dictionary({key: value for key, value in entries.items() if key not in _BESIDE_ANNOTATION})
        parents = [self._once(self._annotation, entries["/Parent"])] if "/Parent" in entries else []
        is_field = _resolved(entries.get("/Subtype")) == "/Widget"
        return _joined(b"annotation", [own._replace(has_fields=is_field), *parents])


def _key(work: Callable[[Any], Any], value: Any) -> tuple[Any, ...]:
    return (work, value.idnum, value.generation) if isinstance(value, IndirectObject) else (work, id(value))


def _resolved(value: Any) -> Any:
    return value.get_object() if isinstance(value, IndirectObject) else value


def _entries(dictionary: Any) -> dict[str, Any]:
    """References stay as they are. An entry that is null counts as absent."""
    return {key: value for key, value in dict.items(dictionary) if not isinstance(value, NullObject)}


def _inflated(data: bytes) -> bytes | None:
    """None unless it unpacks whole. pypdf would give the part before any damage, which two streams may share."""
    inflater = zlib.decompressobj()
    with suppress(zlib.error):
        unpacked = inflater.decompress(data, _LARGEST_UNPACKED)
        return unpacked if inflater.eof else None
    return None


def _scalar(value: Any) -> _Part:
    match value:
        case NameObject():
            return _leaf(b"name", value.encode())
        case TextStringObject() | ByteStringObject():
            return _leaf(b"string", value.original_bytes)
        case NumberObject():
            return _leaf(b"number", repr(int(value)).encode())
        case FloatObject():
            # PDFium reads 32 bits, and writes 841.68 back as 841.67999.
            [number] = struct.unpack("f", struct.pack("f", value))
            return _leaf(b"number", repr(int(number) if number.is_integer() else number).encode())
        case BooleanObject():
            return _leaf(b"boolean", bytes([value.value]))
        case NullObject():
            return _leaf(b"null", b"")
    raise _Unsure


def _leaf(kind: bytes, data: bytes) -> _Part:
    digest = hashlib.sha256(kind + b":")
    digest.update(data)
    return _Part(digest.digest())


def _joined(kind: bytes, parts: Iterable[_Part]) -> _Part:
    each = list(parts)
    digest = _leaf(kind, b"".join(part.digest for part in each)).digest
    return _Part(digest, any(part.draws for part in each), any(part.has_fields for part in each))
