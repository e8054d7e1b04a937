"""Numbers that a workbook's format turns into codes: 02134-1234, (555) 010-0199, INV-0042."""

import operator
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from graph.cells import Notation, read_number

# As long as Excel lets a format be.
_LONGEST = 255
_TOKEN = re.compile(r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[(?P<bracketed>[^]]*)]|[_*].|(?P<bare>.)', re.DOTALL)
_CONDITION = re.compile(r"(<=|>=|<>|<|>|=)\s*(-?[0-9]+)")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
# Unquoted, these make it a format for amounts, percentages, fractions, dates or text.
_NOT_FOR_CODES = frozenset(",%?/@eEdDmMyYhHsS")
_GROUPED = re.compile(r"#+(?:[ \u00a0\u202f,.'\u2019]#+)*[ \u00a0\u202f,.'\u2019]#+0")


class _Section(NamedTuple):
    """One of a format's parts between semicolons: runs of digits, with the text before, between and after them."""

    condition: re.Match[str] | None
    digits: list[str]
    texts: list[str]
    decimals: int
    is_code: bool


def code_of(written: str, number_format: str) -> str | None:
    """The number as the sheet shows it, or None if the format is not for codes, or would round this one."""
    sections = _sections(number_format)
    if not sections or not (number := Decimal(written)).is_finite() or not 0 <= number < 10**25:
        return None
    # Without conditions, the second section is for negative numbers and the third for zero.
    if number == 0 and len(sections) > 2 and not sections[0].condition:
        sections = sections[2:]
    section = next((each for each in sections if _applies(each, number)), None)
    if section is None or not section.is_code:
        return None
    scaled = number.scaleb(section.decimals)
    if scaled != int(scaled):
        return None
    places = "".join(section.digits)
    left = str(int(scaled)).zfill(len(places.lstrip("#")))
    code = section.texts[-1]
    for run, text in zip(section.digits[:0:-1], section.texts[-2:0:-1], strict=True):
        left, code = left[: -len(run)], text + left[-len(run) :] + code
    return (section.texts[0] + left + code).strip()


def number_of(code: str, number_format: str) -> str | None:
    """The number that the format shows as that code."""
    for section in _sections(number_format):
        inner = code.removeprefix(section.texts[0].lstrip()).removesuffix(section.texts[-1].rstrip())
        if section.is_code and 0 < len(digits := re.sub("[^0-9]", "", inner)) <= _LONGEST:
            number = format(Decimal(digits).scaleb(-section.decimals), "f")
            if code_of(number, number_format) == code:
                return number
    return None


def _applies(section: _Section, number: Decimal) -> bool:
    return not section.condition or _TESTS[section.condition[1]](number, int(section.condition[2]))


@lru_cache(maxsize=1000)
def _sections(number_format: str) -> list[_Section]:
    """Empty unless one of them is for codes."""
    parts: list[list[re.Match[str]]] = [[]]
    for token in _TOKEN.finditer(number_format if len(number_format) <= _LONGEST else ""):
        if token["bare"] == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections = list(map(_section, parts))
    return sections if any(section.is_code for section in sections) else []


def _section(tokens: list[re.Match[str]]) -> _Section:
    condition, point, is_code = None, None, True
    digits: list[str] = []
    texts = [""]
    for token in tokens:
        if (bracketed := token["bracketed"]) is not None:
            condition = _CONDITION.fullmatch(bracketed) or condition
            # [$€-407] is a currency, and [$-409] only a language.
            is_code &= not re.match(r"\$[^-]", bracketed)
        elif token["bare"] in ("0", "#"):
            if texts[-1] or not digits:
                digits.append("")
                texts.append("")
            digits[-1] += token["bare"]
        else:
            is_code &= token["bare"] not in _NOT_FOR_CODES
            point = len(digits) if token["bare"] == "." else point
            texts[-1] += token["quoted"] or token["escaped"] or token["bare"] or ""
    if texts[-1][:1].isspace():
        # A unit, as in 007 kg.
        texts[-1] = ""
    whole, fraction = digits[:point], "".join(digits[len(digits) if point is None else point :])
    is_code = is_code and bool(whole) and "#" not in fraction and _shapes_codes(whole, texts, bool(fraction))
    return _Section(condition, digits, texts, len(fraction), is_code)


def _shapes_codes(whole: list[str], texts: list[str], has_fraction: bool) -> bool:
    prefix, pattern = texts[0], whole[0] + "".join(map(operator.add, texts[1:], whole[1:]))
    is_padded = len("".join(whole).lstrip("#")) > 1
    if _GROUPED.fullmatch(pattern) or (prefix.strip() and len(whole) == 1 and _is_currency(prefix)):
        return False
    if has_fraction:
        return is_padded
    return is_padded or len(whole) > 1 or (bool(prefix) and not prefix[-1].isspace())


def _is_currency(prefix: str) -> bool:
    """Or a sign: whatever leaves a number one."""
    return not prefix[-1].isdecimal() and any(
        read_number(f"{prefix}5{end}", Notation()) is not None for end in ("", ")")
    )
