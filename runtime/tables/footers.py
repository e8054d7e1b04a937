"""Finds the rows below a table that are no items: footnotes, and a total that adds up. In doubt, a row is an item."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from graph.cells import Notation, read_number
from graph.cells.dates import read_time
from runtime.tables.rows import Columns, SheetRow

END_ROWS = 100
# What a file's notation is can be told only once its items are known, so a sum is tried in both.
NOTATIONS = (Notation("point", "month_first"), Notation("comma", "day_first"))

_TOTAL = re.compile(
    r"(?:(?:grand|sub|overall)[ -]?)?(?:totals?|totaal|totale|totalt|totaux|totales)(?: g[eé]n[eé]rale?| geral)?"
    r"|sum|summe|gesamt(?:summe|betrag|ergebnis)?|insgesamt|somme|summa|suma|soma|i alt|yhteensä|razem|celkem"
    r"|összesen|toplam|итого|всего|合計|合计|总计|總計|총계|합계",
    re.IGNORECASE,
)
_TOTAL_FIRST = re.compile(rf"(?:{_TOTAL.pattern})\b", re.IGNORECASE)
_TOTAL_OF = re.compile(rf"(?:{_TOTAL.pattern}|all)\b|.{{0,40}}\btotals?:?$", re.IGNORECASE)
_NOTE = re.compile(
    r"(?:(?:foot)?notes?|(?:data )?sources?|n\.?b\.?|remarks?|legend|key|disclaimer|quellen?|hinweise?|anmerkungen?"
    r"|fuentes?|notas?|fontes?|bron|stand) ?(?:[0-9]{1,2} ?)?(?::|$)"
    r"|[*†‡§©¹²³⁴⁵⁶⁷⁸⁹]+ ?\w|# |[(\[](?:[0-9]{1,2}|[a-z])[)\]] ?\w|[0-9]{1,2}[)/] \w|copyright ?[©(0-9]"
    r"|(?:(?:report|data) )?(?:generated|exported|printed|downloaded|extracted|last updated)"
    r"(?: ?:| [0-9]| (?:on|at|by|from|with)\b)"
    r"|\W{0,10}end of (?:the )?(?:report|statement|file|data|list)|page [0-9]+ of [0-9]+"
    r"|\(?[0-9]+ (?:rows?|records?)(?:\(s\))?(?: \w+)?\)?$",
    re.IGNORECASE,
)
_BALANCE = re.compile(r"(?:\w+ )?(?:balance|kontostand|\w*saldo|solde)\b", re.IGNORECASE)
_STATISTIC = re.compile(r"(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|durchschnitt)\W*", re.IGNORECASE)
_COUNT = re.compile(r"[0-9]+ [^\W\d]+")
_SENTENCE_WORDS = 5
_MOST_BELOW_TOTAL = 6

Ending = Literal["footnote", "total"]


def endings(last: list[SheetRow], body: Sequence[list[str]]) -> list[Ending]:
    """What each of the rows at the end is, for those that are no items. `last` are the last rows of `body`."""
    found: list[Ending] = []
    while len(last) > 1:
        if count := _count_footnotes(last):
            found[:0] = ["footnote"] * count
        elif _is_total(last, body[: len(body) - len(found) - 1]):
            found.insert(0, "total")
        elif count := _count_below_total(last, body[: len(body) - len(found)]):
            found[:0] = ["footnote"] * count
        else:
            break
        last = last[: -(count or 1)]
    return found


def is_named_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(text.strip(" :*")))


def _count_below_total(last: list[SheetRow], body: Sequence[list[str]]) -> int:
    """A total that adds up ends the table, so the remarks and averages below it are no items."""
    for count in range(1, min(_MOST_BELOW_TOTAL, len(last) - 2) + 1):
        row = last[-count]
        if not ((row.is_lone and not row.typed) or _STATISTIC.fullmatch(row.first)):
            break
        if _TOTAL_OF.match(last[-count - 1].first) and _is_total(last[:-count], body[: -count - 1]):
            return count
    return 0


def _count_footnotes(rows: list[SheetRow]) -> int:
    """The first of them must show what it is. Those after it need only be words."""
    # A statement's closing balance has words where its bookings have their dates.
    if _BALANCE.match(rows[-1].first) and Columns(rows[:-1]).typed.get(min(rows[-1].filled)) == "date":
        return 1
    start = len(rows)
    while start > 1 and _may_be_note(rows[start - 1]):
        start -= 1
    for at in range(start, len(rows)):
        columns = Columns(rows[:at])
        if _begins_notes(rows[at:], rows[:at], columns) and not any(map(columns.alike_in, filter(_is_bare, rows[at:]))):
            return len(rows) - at
    return 0


def _is_bare(row: SheetRow) -> bool:
    return not row.first.endswith(":")


def _may_be_note(row: SheetRow) -> bool:
    if not row.filled or is_named_total(row.first):
        return False
    is_labelled = row.first.endswith(":") and len(row.filled) == 2
    return row.is_lone or is_labelled or (bool(_NOTE.match(row.first)) and not row.first.isalpha()) or _is_headed(row)


def _is_headed(row: SheetRow) -> bool:
    """A bare word such as "Key" or "Notes" may be an item's name, unless it stands apart."""
    return row.follows_gap and bool(_NOTE.match(row.first))


def _begins_notes(notes: Sequence[SheetRow], items: Sequence[SheetRow], columns: Columns) -> bool:
    row = notes[0]
    place, text = next(iter(row.filled.items()))
    # In a single column, or below items that look like notes, nothing tells the two apart.
    if len(columns.used) < 2 or row.kinds[place] != "text":
        return False
    others = columns.texts(place)
    is_marked = bool(_NOTE.match(text)) or text.endswith(":")
    if is_marked and any(_NOTE.match(other) or other.endswith(":") for other in others):
        return False
    is_long = len(text.split()) >= _SENTENCE_WORDS and len(text) > 2 * max(map(len, others), default=0)
    is_apart = row.follows_gap and not any(item.follows_gap for item in items[1:])
    # An item may lack any cell, so being incomplete is a sign only where no other item is.
    is_incomplete = bool(columns.always - row.filled.keys()) and not any(item.is_lone for item in items)
    if place in columns.typed and place == min(columns.used):
        is_sentence = len(text.split()) >= _SENTENCE_WORDS or (" " in text and text.endswith("."))
        return is_marked or is_sentence or (is_apart and " " in text)
    if is_marked:
        is_short_text = all(len(other.split()) < _SENTENCE_WORDS for other in others)
        is_plain_note = text[0] not in "*#" and (len(notes) > 1 or not text.isalpha())
        return is_apart or (is_incomplete and is_short_text and place == min(columns.used) and is_plain_note)
    return is_apart and is_incomplete and (is_long or any(_NOTE.match(note.first) for note in notes))


def _is_total(last: list[SheetRow], above: Sequence[list[str]]) -> bool:
    row, columns = last[-1], Columns(last[:-1])
    numbers = [
        at
        for at, text in row.filled.items()
        if row.kinds[at] == columns.typed.get(at) == "number" or all(map(read_time, [text, *columns.texts(at)[-1:]]))
    ]
    # A currency or a unit may be repeated in a total, but another item's name may not.
    words = [
        text
        for at, text in row.filled.items()
        if at not in numbers and row.kinds[at] != "placeholder"
        if not (at and (_is_constant(columns.texts(at), text) or _is_count(text, len(above))))
    ]
    # "Total due" needs more rows than "Total" does to rule out chance.
    is_named = any(map(is_named_total, words)) or (len(above) > 2 and any(map(_TOTAL_FIRST.match, words)))
    if not numbers or not all(map(_TOTAL_OF.match, words)) or not (words or columns.always - row.filled.keys()):
        return False
    # Beside subtotals, a total is the sum of the other rows. On an invoice it is the subtotal and what follows it.
    label = min(row.filled) if not words else next(at for at, text in row.filled.items() if text == words[0])
    is_sure = is_named and (label in columns.typed or bool(columns.always - row.filled.keys()))
    totals = {at: row.filled[at] for at in numbers}

    def is_item(cells: list[str]) -> bool:
        return not (label < len(cells) and _TOTAL_OF.match(cells[label].strip()))

    def adds_up(counts: Callable[[list[str]], bool]) -> bool:
        return any(
            _adds_up(totals, lambda: filter(counts, above), notation, fewest=1 if is_sure else 2, named=is_named)
            for notation in NOTATIONS
        )

    return adds_up(bool) or (not all(map(is_item, above)) and adds_up(is_item))


def _is_constant(texts: list[str], text: str) -> bool:
    return len(texts) > 1 and set(texts) == {text} and len(text) <= 3


def _is_count(text: str, rows: int) -> bool:
    return bool(_COUNT.fullmatch(text)) and text.startswith(f"{rows} ")


@dataclass
class _Amounts:
    """What is needed of a column's amounts, which may be too many to hold."""

    least: Decimal
    most: Decimal
    last: Decimal
    whole: Decimal = Decimal(0)
    count: int = 0
    not_zero: int = 0


def _amounts_in(rows: Iterable[list[str]], at: int, notation: Notation) -> _Amounts | None:
    amounts = None
    for cells in rows:
        if at < len(cells) and (each := _amount(cells[at], notation)) is not None:
            amounts = amounts or _Amounts(each, each, each)
            amounts.least, amounts.most, amounts.last = min(amounts.least, each), max(amounts.most, each), each
            amounts.whole += each
            amounts.count += 1
            amounts.not_zero += bool(each)
    return amounts


def _adds_up(
    totals: dict[int, str], rows: Callable[[], Iterable[list[str]]], notation: Notation, *, fewest: int, named: bool
) -> bool:
    """At least half of its numbers must be sums, and the others what a total row holds beside those."""
    sums: list[Decimal] = []
    for at, text in totals.items():
        total = _amount(text, notation)
        if total is None or not (amounts := _amounts_in(rows(), at, notation)):
            return False
        if abs(amounts.whole - total) <= _rounding(total):
            sums += [total] * (amounts.not_zero >= fewest)
        elif not _is_summary(total, amounts):
            return False
    # Without its name, a small sum may be chance.
    is_telling = named or len(sums) > 1 or any(len(total.normalize().as_tuple().digits) > 2 for total in sums)
    return bool(sums) and is_telling and 2 * len(sums) >= sum(_amount(text, notation) != 0 for text in totals.values())


def _amount(text: str, notation: Notation) -> Decimal | None:
    time = read_time(text)
    number = read_number(text, notation) if time is None else time.seconds + 86400 * time.days
    return None if number is None else Decimal(str(number))


def _rounding(total: Decimal) -> Decimal:
    """Half of its last place, if it has decimals: the sum may have had more."""
    places = -int(total.as_tuple().exponent)
    return Decimal("0.5").scaleb(-min(places, 9)) if places > 0 else Decimal(0)


def _is_summary(total: Decimal, amounts: _Amounts) -> bool:
    """A count, a last balance, a mean, an overall rate, or a sum of rounded parts."""
    whole = amounts.whole
    is_rate = total != total.to_integral_value() and amounts.least <= total <= amounts.most
    is_near = abs(whole - total) <= abs(total) / 100 or abs(whole / amounts.count - total) <= Decimal("0.5")
    return total in (amounts.count, amounts.last) or is_rate or is_near
