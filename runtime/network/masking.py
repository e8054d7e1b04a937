"""Takes secrets out of what a service sends back, however it has escaped them."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from html.entities import html5
from typing import Any

from w3lib.encoding import to_unicode

# Each way to write a character starts with a literal, which lets `re` skip through a long text.
_BACKSLASHES = r"\\\\{0,3}"
# Plain, escaped once more, or as JSON within a page writes it.
_AMPERSANDS = (r"&(?:amp;)?", _BACKSLASHES + "u0026")
_RUNS = re.compile(r"(?P<ascii>[\x00-\x7f]+)|[^\x00-\x7f]+")
# This many ASCII characters identify a secret, whatever has become of its others.
_TELLING_LENGTH = 8
# Of one character: four bytes, each percent-encoded twice.
_LONGEST_SPELLING = 20
_ADDRESS = re.compile(r"https?://[^/?]+/?(?P<path>[^#]{12,})?", re.IGNORECASE)


class Mask:
    """For one secret."""

    def __init__(self, value: str, stand_in: str) -> None:
        # Servers drop the spaces around a header's value.
        forms = dict.fromkeys(filter(None, _forms(value.strip())))
        self.length, self._stand_in = len(value), stand_in
        self._shortest = min(map(len, forms), default=0)
        self._patterns = [re.compile("".join(map(_spellings, form))) for form in forms]
        if not value.isascii() and sum(map(str.isascii, value.strip())) >= _TELLING_LENGTH:
            self._patterns.append(re.compile(_RUNS.sub(_in_any_encoding, value.strip())))

    def apply(self, text: str) -> str:
        if len(text) >= self._shortest:
            for pattern in self._patterns:
                text = pattern.sub(lambda found: self._stand_in, text)
        return text


class Masks:
    def __init__(self, masks: Iterable[Mask]) -> None:
        # Longest first, since one secret may be part of another.
        self._masks = sorted(masks, key=lambda mask: -mask.length)

    def of_at_least(self, length: int) -> "Masks":
        return Masks(mask for mask in self._masks if mask.length >= length)

    @property
    def reach(self) -> int:
        """By how much the pieces of a long text must overlap, for a secret to lie whole in one of them."""
        return self._masks[0].length * _LONGEST_SPELLING if self._masks else 0

    def text(self, text: str) -> str:
        for mask in self._masks:
            text = mask.apply(text)
        return text

    def finds(self, text: str) -> bool:
        return self.text(text) != text

    def value(self, value: Any) -> Any:
        """A JSON value. A number that holds a secret becomes text."""
        if not self._masks or value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.value(entry) for entry in value]
        if isinstance(value, dict):
            return {self.text(key): self.value(entry) for key, entry in value.items()}
        return self.text(str(value)) if self.finds(str(value)) else value


def _forms(value: str) -> Iterator[str]:
    yield json.dumps(value)[1:-1]
    # As most servers read a header's UTF-8.
    yield value.encode(errors="surrogateescape").decode("latin-1")
    # As a page that says it is Latin-1 is read.
    yield to_unicode(value.encode(errors="surrogateescape"), "cp1252")
    yield value
    # A webhook's address is secret for its path, which a server echoes without the host.
    if address := _ADDRESS.match(value):
        yield address["path"] or ""


def _in_any_encoding(run: re.Match[str]) -> str:
    """A reply may be read in another encoding than the one in which it echoes the secret."""
    return "".join(map(_spellings, run[0])) if run["ascii"] else rf"[^\x00-\x7f]{{1,{4 * len(run[0])}}}"


@cache
def _entities(character: str) -> str:
    """What may follow the "&". Longest first, since some names are also valid without their semicolon."""
    names = sorted((name for name, meaning in html5.items() if meaning == character), key=len, reverse=True)
    return "|".join([f"#(?:0*{ord(character)}|(?i:x0*{ord(character):x}));?", *names])


def _spellings(character: str) -> str:
    """Matches the character percent-encoded, JSON-escaped or as an HTML entity once or twice, or plain."""
    units = character.encode("utf-16-be", errors="surrogatepass").hex(" ", 2).split()
    ways = [
        "".join(f"%(?:25)?(?i:{byte:02x})" for byte in character.encode(errors="surrogateescape")),
        "".join(f"{_BACKSLASHES}u(?i:{unit})" for unit in units),
    ]
    # Only signs are ever escaped twice, and each way makes a long secret's pattern slower to compile.
    ampersands = ["&"] if character.isalnum() and character.isascii() else _AMPERSANDS
    ways += [f"{ampersand}(?:{_entities(character)})" for ampersand in ampersands]
    if character in '"\\/\b\f\n\r\t':
        ways.append(_BACKSLASHES + re.escape(json.dumps(character)[-2]))
    if character == " ":
        ways += [r"\+", "%2[Bb]", f"&(?:{_entities('+')})"]
    return f"(?:{'|'.join([*ways, re.escape(character)])})"
