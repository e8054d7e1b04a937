"""Numbers as people and spreadsheets write them."""

import math
import re
from decimal import Decimal
from typing import Any, NamedTuple

from graph.cells.notation import (
    TWO_READINGS,
    Ambiguous,
    DecimalSign,
    Notation,
    current_notation,
    how_to_choose,
    sign_by_origin,
)
from graph.values import MAX_DIGITS, describe

Number = int | float

# Up to here a float holds every whole number.
EXACT_FLOATS = 2**53
_LONGEST = 400
_WHOLE = re.compile(rf"\s*[+-]?[0-9]{{1,{MAX_DIGITS}}}\s*", re.ASCII)
# The commonest fractions, which have one reading and need none of the work below.
_PLAIN_FRACTION = re.compile(r"-?[0-9]{1,12}\.[0-9][0-9]?")
# Codes are listed, since any three capitals would make a number of "SKU 123".
_CODES = (
    "AED|ARS|AUD|BDT|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|KES|KRW|MXN|MYR|NGN|"
    "NOK|NZD|PHP|PKR|PLN|RMB|RON|RSD|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
_WORDS = r"(?:[Kk]r|Fr|Rs|грн|лв)\.?|zł|Kč|lei|Rp|Ft|TL|S/|RM|R(?= )|(?i:euros?|eur|usd|gbp|chf|dollars?)"
_CURRENCY = rf"(?:[A-Z]{{0,2}}\$(?:US|CA)?|[£¥\u20a0-\u20c0\u0e3f\uffe5円元]|{_CODES}|{_WORDS})"
_MINUS = "\u2013-"
_AROUND = re.compile(
    rf"(?P<before>(?:[(+{_MINUS}] ?|{_CURRENCY} *){{0,3}})"
    rf"(?P<digits>[.,]?\d[\d.,']*(?: \d[\d.,']*)*)(?P<exponent>[eE][+-]?\d{{1,3}})?"
    # In 149,- the dash stands for no cents.
    rf"(?:(?<=[.,])[\u2014{_MINUS}]{{1,2}})?"
    rf"(?P<after>(?: *(?:[)%{_MINUS}]|{_CURRENCY})){{0,3}})"
)
# Without a space only for the usual units, since 12A is a seat.
_QUANTITY = re.compile(
    r"(?P<number>.{0,40}\d)(?P<unit>\s(?:[^\W\d]|[°/]){1,8}[²³.]?|[kmc]?[gml]|[kKMGT]B|k|h|min|m?s|lbs?|oz|°[CF]?)"
)
_CURRENCIES = re.compile(rf"{_CURRENCY}| ")
_PLAINER = str.maketrans(
    dict.fromkeys("\xa0\u202f\u2009\u2007", " ") | {"\u2019": "'", "\u200e": "", "\u200f": "", "\u2212": "-"}
)
# What may stand before and after the digits, currencies aside, and the sign and power of ten that it means.
_MARKS = {
    ("", ""): ("", 0),
    ("+", ""): ("", 0),
    ("-", ""): ("-", 0),
    ("", "-"): ("-", 0),
    ("(", ")"): ("-", 0),
    ("", "%"): ("", -2),
    ("+", "%"): ("", -2),
    ("-", "%"): ("-", -2),
    ("(", "%)"): ("-", -2),
    ("(", ")%"): ("-", -2),
}


def _digits(decimal: str, other: str) -> re.Pattern[str]:
    """Groups are of three digits, or in India of two before the last."""
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other}' ])\d{{3}}(?:(?P=gap)\d{{3}})*"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if other == "," else ""
    return re.compile(rf"(?P<whole>\d*|{grouped}{indian})(?:[{decimal}](?P<fraction>\d*))?")


_DIGITS: dict[DecimalSign, re.Pattern[str]] = {"point": _digits(".", ","), "comma": _digits(",", ".")}
_GAPS = str.maketrans("", "", ".,' ")


class NumberReadings(NamedTuple):
    """What a text means with each decimal sign. None where it is no number with that one."""

    point: Number | None
    comma: Number | None


def read_number(text: str, notation: Notation | None = None) -> Number | None:
    """None if the text is no number. A whole number is an int. Raises Ambiguous.

    The notation, by default the current one, only decides texts such as 1.250 and 1,250.
    """
    if _WHOLE.fullmatch(text):
        return int(text)
    point, comma = number_readings(text)
    if point is None or comma is None or point == comma:
        return comma if point is None else point
    decimal = (notation or current_notation()).decimal
    if decimal == "comma" and (found := TWO_READINGS.search(text)):
        decimal = sign_by_origin(found[0], notation)
        if decimal == "unsure":
            raise Ambiguous(
                f"Cannot tell whether {describe(text)} has decimals or thousands. The run's files have decimal commas, "
                'but this is in none of them. Write | float(decimal="point"), or "comma".'
            )
    if decimal == "unsure":
        raise Ambiguous(
            f"Cannot tell whether {describe(text)} has decimals or thousands. "
            + how_to_choose("decimal", "Decimal sign", 'float(decimal="comma")')
        )
    return comma if decimal == "comma" else point


def number_in(value: Any, notation: Notation | None = None) -> Number | None:
    """The number that a value is or surely writes, for views that show any value and so cannot fail."""
    if not isinstance(value, str):
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None
    try:
        return read_number(value, notation)
    except Ambiguous:
        return None


class Quantity(NamedTuple):
    number: Number
    unit: str


def read_quantity(text: str) -> Quantity | None:
    """A number and a short word after it, such as 12 kg or 3 days. Raises Ambiguous."""
    found = _QUANTITY.fullmatch(text.strip()) if len(text) <= _LONGEST else None
    if not found or (number := read_number(found["number"])) is None:
        return None
    unit = found["unit"].strip().lower()
    return Quantity(number, unit.removesuffix("s") if len(unit) > 3 else unit)


def number_readings(text: str) -> NumberReadings:
    if _WHOLE.fullmatch(text):
        return NumberReadings(int(text), int(text))
    if _PLAIN_FRACTION.fullmatch(text):
        number = float(text)
        return NumberReadings(int(number) if number.is_integer() else number, None)
    if len(text) > _LONGEST:
        return _NO_NUMBER
    parts = _AROUND.fullmatch((text if text.isascii() else text.translate(_PLAINER)).strip())
    if not parts:
        return _NO_NUMBER
    before, digits, exponent, after = parts.groups()
    sign, shift = "", 0
    if before or after:
        marks = _MARKS.get((_marks_in(before), _marks_in(after)))
        if not marks:
            return _NO_NUMBER
        sign, shift = marks
    shift += int(exponent[1:]) if exponent else 0
    point, comma = (_value(sign, pattern.fullmatch(digits), shift, bool(exponent)) for pattern in _DIGITS.values())
    return NumberReadings(point, comma)


_NO_NUMBER = NumberReadings(None, None)


def _marks_in(affix: str) -> str:
    return _CURRENCIES.sub("", affix).replace("\u2013", "-")


def _value(sign: str, digits: re.Match[str] | None, shift: int, scientific: bool) -> Number | None:
    if not digits or (scientific and digits["gap"]):
        return None
    written = f"{sign}{digits['whole'].translate(_GAPS) or 0}.{digits['fraction'] or 0}e{shift}"
    number = float(written)
    if not math.isfinite(number):
        return None
    if not number.is_integer():
        return number
    return int(number) if abs(number) < EXACT_FLOATS else number if scientific else round(Decimal(written))


def write_number(number: float, notation: Notation | None = None) -> str:
    """As JSON, and so that it reads back: where a point can group thousands, 1.125 is written 1.1250."""
    text = repr(number)
    if text[-4:-3] != "." or (notation or current_notation()).decimal in (None, "point"):
        return text
    return text + "0" if number_readings(text).comma not in (None, number) else text
