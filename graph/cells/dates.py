"""Dates and times as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from graph.cells.notation import Ambiguous, Notation, current_notation, how_to_choose
from graph.values import describe

# As Windows reads a year of two digits.
LAST_SHORT_YEAR = 2049
_LONGEST = 80

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
# German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_OTHER_MONTHS = (
    "januar janner janvier enero gennaio janeiro januari",
    "februar fevrier febrero febbraio fevereiro februari",
    "marz maerz mrz mars marzo marco maart mrt",
    "avril abril aprile",
    "mai mayo maggio maio mei",
    "juni juin junio giugno junho",
    "juli juillet julio luglio julho",
    "aout agosto augustus",
    "septembre septiembre settembre setembro",
    "oktober octobre octubre ottobre outubro",
    "novembre noviembre novembro",
    "dezember decembre diciembre dicembre dezembro",
)
_OTHER_WEEKDAYS = (
    "montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche "
    "lunes martes miercoles jueves viernes sabado domingo lunedi martedi mercoledi giovedi venerdi sabato domenica "
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag mo di mi do fr sa so tues thur thurs"
)
# Hours from UTC: the names that mail and HTTP define, and Europe's.
_ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}


def _month_numbers() -> dict[str, int]:
    """Each name, and its first three or four letters unless another month has them too."""
    months: dict[str, set[int]] = {}
    for number, (english, others) in enumerate(zip(MONTHS, _OTHER_MONTHS, strict=True), 1):
        for name in (english.lower(), *others.split()):
            for form in (name, name[:3], name[:4]):
                months.setdefault(form, set()).add(number)
    return {form: numbers.pop() for form, numbers in months.items() if len(numbers) == 1}


_MONTH_NUMBERS = _month_numbers()
_WEEKDAY = "|".join([*(form.lower() for day in WEEKDAYS for form in (day, day[:3])), *_OTHER_WEEKDAYS.split()])
_CLOCK = (
    r"(?P<hour>\d{1,4})(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d{1,9}))?)?|(?= ?[ap]\.?m))"
    r"(?: ?(?P<half>[ap])\.?m\.?| uhr)?"
)
# After a date, 09.00 and 14h05 are times too.
_CLOCK_OF_DATE = _CLOCK.replace("(?::(?P<minute>", "(?:[:.h](?P<minute>").replace(
    "(?::(?P<second>", "(?:[:.](?P<second>"
)
_ZONE = rf"(?: ?(?P<zone>{'|'.join(_ZONES)}))?(?: ?(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_NAME = r"(?P<month>[a-z]{3,10})\.?"
# JavaScript names the zone once more, in brackets.
_TIME_OF_DATE = rf"(?:t|,? (?:at |um |a |- )?){_CLOCK_OF_DATE}{_ZONE}(?:(?<=\d) \([a-z ]+\))?"
_SPELLINGS = [
    re.compile(rf"(?:(?:{_WEEKDAY})\.?,? )?(?:{date})(?:{_TIME_OF_DATE})?", re.ASCII)
    for date in (
        r"(?P<year>\d{4})(?P<gap>[-/.]|\. )(?P<month>\d\d?|[a-z]{3,10})(?P=gap)(?P<day>\d\d?)\.?",
        # With points and a short year, single digits are likelier a version: 1.2.10.
        rf"(?!\d\.\d\d?\.\d\d$|\d\d\.\d\.\d\d$)(?P<first>\d\d?)(?P<gap>[-/.]|\. )(?P<then>\d\d?)(?P=gap){_YEAR}",
        rf"{_DAY}(?:\.? ?|[-/]| of | de ){_NAME}(?:,? ?|[-/]| de ){_YEAR}",
        rf"{_NAME}[-/ ]?{_DAY}(?:, ?|[-/ ]){_YEAR}",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
    )
]
# A month stands for its first day.
_SPELLINGS += [
    re.compile(month, re.ASCII)
    for month in (
        rf"{_NAME}(?:,? |[-/])(?P<year>\d{{4}})",
        r"(?P<month>[a-z]{3})-(?P<year>\d\d)",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<month>\d\d?)[-/](?P<year>(?:19|20)\d\d)",
    )
]
# As C's ctime and the date command write it.
_SPELLINGS.append(re.compile(rf"(?:{_WEEKDAY}) {_NAME} {_DAY} {_CLOCK}{_ZONE} (?P<year>\d{{4}})", re.ASCII))
_LIKE_DATE = re.compile(
    rf"(?:(?:{_WEEKDAY})\.?,? )?"
    r"(?:\d\d?[-/.]\d\d?[-/.]\d\d?|\d\d?/\d\d?$|\d\d?(?:st|nd|rd|th)?\W{0,2}(?P<month>[a-z]+)|(?P<first>[a-z]+)\W{1,2}\d)"
)
_TIME = re.compile(_CLOCK, re.ASCII)
# These two turn most other text away at a tenth of the cost. A date has a year, and begins with a number or a name.
_MAY_BE_DATE = re.compile(r"\W*(?:\d|(?P<word>[^\W\d]+).*\d\d)", re.DOTALL)
_FIRST_WORDS = frozenset({*_MONTH_NUMBERS, *_WEEKDAY.split("|")})
_ACCENT = re.compile("[\u0300-\u036f\u200e\u200f]")


class DateReadings(NamedTuple):
    """What a text means in each order. None where it is no date in that one."""

    day_first: datetime | None
    month_first: datetime | None


_NO_DATE = DateReadings(None, None)


def read_date(text: str, notation: Notation | None = None) -> datetime | None:
    """None if the text is no date. The result has a time zone if the text names one. Raises Ambiguous.

    The notation, by default the current one, only decides texts such as 05/06/2025.
    """
    day_first, month_first = date_readings(text)
    if day_first is None or month_first is None or day_first == month_first:
        return day_first or month_first
    order = (notation or current_notation()).dates
    if order in (None, "unsure"):
        raise Ambiguous(
            f"Cannot tell whether the day or the month comes first in {describe(text)}. "
            + how_to_choose("dates", "Dates", 'date("day_first")')
        )
    return day_first if order == "day_first" else month_first


def date_readings(text: str) -> DateReadings:
    start = _MAY_BE_DATE.match(text) if 6 <= len(text) <= _LONGEST else None
    if not start or (start["word"] and start["word"].isascii() and start["word"].lower() not in _FIRST_WORDS):
        return _NO_DATE
    return _readings(text)


# A column repeats its dates, and a comparison its bound.
@lru_cache(maxsize=4096)
def _readings(text: str) -> DateReadings:
    plain = _plain(text)
    found = next(filter(None, (spelling.fullmatch(plain) for spelling in _SPELLINGS)), None)
    if not found:
        return _NO_DATE
    parts = found.groupdict()
    if "first" in parts:
        first, then = parts["first"], parts["then"]
        return DateReadings(_moment(parts, first, then), _moment(parts, then, first))
    moment = _moment(parts, parts.get("day", "1"), parts["month"])
    return DateReadings(moment, moment)


def is_like_date(text: str) -> bool:
    """Whether it begins as a date does that would be out of order as text, be it readable or not."""
    found = _LIKE_DATE.match(_plain(text)) if len(text) <= _LONGEST else None
    return found is not None and (found["month"] or found["first"] or "jan") in _MONTH_NUMBERS


def read_time(text: str) -> timedelta | None:
    """A time of day or a duration, such as 9:30, 2 pm or 36:00:00."""
    found = _TIME.fullmatch(_plain(text)) if len(text) <= _LONGEST and text.lstrip()[:1].isdigit() else None
    return _elapsed(found.groupdict()) if found else None


def iso_date(text: str) -> datetime | None:
    """Only as YYYY-MM-DD, though Python also reads such forms as 20250131 and 2025-W05-5."""
    try:
        return datetime.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text, re.ASCII) else None
    except ValueError:
        return None


def write_date(moment: datetime) -> str:
    """As ISO 8601, which reads the same in every notation. Midnight is left out unless there is a zone."""
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def comparable_dates(moments: Iterable[datetime]) -> Iterable[datetime]:
    """Instants if all have a time zone, and otherwise what their clocks showed. It goes through them twice."""
    is_mixed = len({moment.tzinfo is None for moment in moments}) > 1
    return (moment.replace(tzinfo=None) for moment in moments) if is_mixed else moments


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return " ".join(text.lower().split())


def _moment(parts: dict[str, str], day: str, month: str) -> datetime | None:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = LAST_SHORT_YEAR - (LAST_SHORT_YEAR - year) % 100
    elapsed = _elapsed(parts) if parts.get("hour") else timedelta()
    if elapsed is None or elapsed > timedelta(days=1):
        return None
    try:
        number = int(month) if month.isdigit() else _MONTH_NUMBERS.get(month, 0)
        return datetime(year, number, int(day), tzinfo=_zone(parts)) + elapsed
    except (ValueError, OverflowError):
        return None


def _elapsed(parts: dict[str, str]) -> timedelta | None:
    hour = int(parts["hour"])
    if parts["half"]:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    microseconds = int((parts["fraction"] or "").ljust(6, "0")[:6])
    return timedelta(0, 3600 * hour + 60 * int(parts["minute"] or 0) + int(parts["second"] or 0), microseconds)


def _zone(parts: dict[str, str]) -> timezone | None:
    if parts.get("sign"):
        offset = timedelta(hours=int(parts["hours"]), minutes=int(parts["minutes"] or 0))
        return timezone(-offset if parts["sign"] == "-" else offset)
    return timezone(timedelta(hours=_ZONES[parts["zone"]])) if parts.get("zone") else None
