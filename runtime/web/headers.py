"""What a step may write in a header."""

import re

_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_UNSAFE_IN_VALUE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
# These say where a request goes and where it ends, so a wrong one would make it another request.
_OWN = frozenset({"host", "content-length", "transfer-encoding"})


def name_fault(name: str) -> str | None:
    if not _NAME.fullmatch(name):
        return "is not a header's name, which is made of letters, digits and hyphens"
    return "is set by the step itself, so leave it out" if name.lower() in _OWN else None


def value_fault(value: str) -> str | None:
    return "holds a line break or another character that no header can" if _UNSAFE_IN_VALUE.search(value) else None
