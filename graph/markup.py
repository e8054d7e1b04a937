"""The words of HTML or XML, without its tags."""

import html
import io
import re

# Every branch matches once it has begun, so no text is scanned twice. The standard library's parser takes
# quadratic time on unclosed tags in the Python versions that we support.
_MARKUP = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|\Z))
    | <!\[CDATA\[ | \]\]>
    | <[!?][^<>]*+>
    | <(?P<closing>/?)(?P<name>[^\W\d][\w:.-]*+)(?=[\s/>])
      (?:=\s*+"[^"]*+" | =\s*+'[^']*+' | [^<>])*+ (?P<end>>?)""",
    re.DOTALL | re.VERBOSE,
)
_END_OF_HIDDEN = {
    name: re.compile(rf"</{name}(?=[\s/>])[^>]*+>?|\Z", re.IGNORECASE) for name in ("script", "style", "template")
}
# These keep two numbers apart, or 1,250² would read 1,2502, and a struck price would join the new one.
_MARKED = frozenset({"sup", "sub", "s", "strike", "del", "ins"})
_INLINE = _MARKED | {
    "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "dfn", "em", "font", "i", "kbd", "mark",
    "nobr", "q", "samp", "small", "span", "strong", "time", "tt", "u", "var", "wbr",
}  # fmt: skip
_NUMBER = re.compile(r"[$€£¥]?\d")


def strip_tags(markup: str) -> str:
    words, position, last, after_mark = io.StringIO(), 0, "", False
    has_closed = has_opened = False
    while position < len(markup):
        found = _MARKUP.search(markup, position)
        is_tag = found is not None and found["end"] != ""
        # What only begins like a tag, as in "a<b and", is text.
        end = len(markup) if found is None else found.start() if is_tag else found.end()
        if text := html.unescape(markup[position:end]):
            is_new_word = has_closed and has_opened and last.isalnum() and not last.isupper() and text[0].isupper()
            is_apart = is_new_word or (after_mark and last.isdigit() and _NUMBER.match(text))
            words.write(" " + text if is_apart else text)
            last, after_mark, has_closed, has_opened = text[-1], False, False, False
        position = found.end() if found else end
        if not (found and is_tag and found["name"]):
            continue
        name = found["name"].lower()
        if name in _END_OF_HIDDEN and not found["closing"] and not found[0].endswith("/>"):
            position = next(_END_OF_HIDDEN[name].finditer(markup, position)).end()
        # Elements that follow each other directly are mostly set apart by a style, as a menu's links are.
        elif name in _INLINE and not (name == "a" and has_closed and not found["closing"]):
            after_mark |= name in _MARKED
            has_opened, has_closed = has_opened or not found["closing"], has_closed or bool(found["closing"])
        else:
            words.write(" ")
    return re.sub(r"\s+", " ", words.getvalue()).strip()
