"""The `{{ }}` in a script's texts, filled by the engine's own expressions but from any Python values."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from graph.templates import FillError, Template, TemplateError, compile_text
from graph.templates.syntax import Expression, split
from graph.values import MISSING, as_text, quote
from runtime.frames import Lookup
from studio.sdk.values import readable

PREVIOUS = "previous_output"

_ANY = re.compile(r"\{\{[^{}]*\}\}")
_PREVIOUS = re.compile(rf"""(?<![\w.'"]){PREVIOUS}\b""")
_KEY_IN_WORDS = re.compile(r"(\w+)\.([^.|\[\]()'\"]+)")
_HYPHENATED = re.compile(r"\w+(-[^\W\d]\w*)+")


@dataclass(frozen=True)
class Placeholder:
    written: str
    template: Template | None
    """None if it is no expression. It may still be a variable's name, such as a column called "First name"."""

    @property
    def code(self) -> str:
        return self.written[2:-2].strip()

    @property
    def names(self) -> list[str]:
        return [reference.name for reference in self.template.references] if self.template else []

    def fill(self, lookup: Lookup) -> str:
        if not self.code.isidentifier() and (named := lookup(self.code)) is not MISSING:
            return as_text(readable(named))
        if self.template is None:
            raise FillError(f"Nothing fills {self.written}.")
        try:
            return str(self.template.fill(lookup))
        except Exception:
            # Only now, because converting a value takes as long as the value is large.
            return str(
                self.template.fill(lambda name: value if (value := lookup(name)) is MISSING else readable(value))
            )

    def is_unfilled(self, lookup: Lookup) -> bool:
        """Whether it failed for want of a value, and not in working something out."""
        plain = self.template is None or self.template.path is not None
        return plain or any(lookup(name) is MISSING for name in self.names)


@lru_cache(maxsize=256)
def pieces(text: str) -> tuple[str | Placeholder, ...]:
    return tuple(_pieces(text))


def _pieces(text: str) -> Iterator[str | Placeholder]:
    while (start := text.find("{{")) >= 0:
        yield text[:start]
        text = text[start:]
        piece: str | Placeholder
        try:
            source = next(split(text))
            assert isinstance(source, Expression)
            written = f"{{{{{source.code}}}}}"
            piece = Placeholder(written, compile_text(written))
        except TemplateError:
            written = match[0] if (match := _ANY.match(text)) else "{"
            piece = Placeholder(written, None) if match else written
        yield piece
        text = text[len(written) :]
    yield text


def placeholders(*texts: str | None) -> list[Placeholder]:
    return [piece for text in texts if text for piece in pieces(text) if isinstance(piece, Placeholder)]


def names_in(*texts: str | None) -> set[str]:
    return {name for placeholder in placeholders(*texts) for name in placeholder.names}


def translated(text: str, elements: Collection[str], previous: str | None) -> str:
    """PraisonAI's `{{item.First name}}` and `{{previous_output}}` as expressions. `previous` replaces the latter."""

    def translate(piece: Placeholder) -> str:
        match = _KEY_IN_WORDS.fullmatch(piece.code)
        if match and match[1] in elements and (piece.template is None or _HYPHENATED.fullmatch(match[2])):
            return f"{{{{ {match[1]}[{quote(match[2])}] }}}}"
        return _PREVIOUS.sub(previous, piece.written) if previous and PREVIOUS in piece.names else piece.written

    return "".join(piece if isinstance(piece, str) else translate(piece) for piece in pieces(text))


def filler(text: str, unfilled: Callable[[str], None] | None) -> Template:
    """With `unfilled`, a placeholder that nothing fills stays as written, and is reported to it."""
    parts = pieces(text)

    def fill_one(placeholder: Placeholder, lookup: Lookup) -> str:
        try:
            return placeholder.fill(lookup)
        except FillError:
            if not (unfilled and placeholder.is_unfilled(lookup)):
                raise
        unfilled(f"Nothing fills {placeholder.written}, so it stays as written.")
        return placeholder.written

    def piece(part: Placeholder) -> tuple[str, Template]:
        return part.code, replace(part.template or Template(part.fill), fill=partial(fill_one, part))

    return Template(
        lambda lookup: "".join(part if isinstance(part, str) else fill_one(part, lookup) for part in parts),
        pieces=[part if isinstance(part, str) else piece(part) for part in parts],
    )
