"""Finds where a table begins, and how many of its rows name its columns.

A row that is wrongly kept shows in the results, and one that is wrongly left out does not. So each rule here asks for
signs that an item would not show, and in doubt the row is an item.
"""

import re
from itertools import pairwise, zip_longest

from runtime.tables.rows import Columns, SheetRow, kind_of

# Comments above scientific data can run to hundreds of lines.
TOP_ROWS = 1_000
MOST_HEADER_ROWS = 10
_LONGEST_PREAMBLE = 50
_SAMPLE = 30

_COLONS = (":", "\uff1a")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_REMARK = re.compile(r"#\s*\w|[^:]{1,40}: ")
_SUMMARY = re.compile(r"\b(?:account|balance|total|period|saldo|solde|konto)", re.IGNORECASE)
# Words that head columns far more often than they stand in them.
_COLUMN_NAME = re.compile(
    r"(?:\w+ )?(?:name|id|date|amount|price|cost|qty|quantity|count|category|item|product|description|style|sku|size"
    r"|city|country|region|e-?mail|customer|value|percentile|datum|betrag|preis|menge|artikel|kategorie|montant|nombre)",
    re.IGNORECASE,
)
_QUESTION_ID = re.compile(r"Q[0-9]+(?:[_.]\w+)?")
_QUALTRICS_ID = re.compile(r"""\{\s*["']ImportId["']""")
_UNIT = re.compile(r"\([^()]{1,20}\)|\[[^][]{1,20}]")
# What SurveyMonkey writes under a question that has one column.
_NO_OPTION = frozenset({"Response", "Open-Ended Response"})


def table_start(rows: list[SheetRow]) -> int:
    """How many of the rows are titles, comments or a preamble."""
    first = next((at for at, row in enumerate(rows) if not row.is_lone), None)
    if first is None:
        return 0
    # Data tools write a single column beside an index that has no name.
    if first == 1 and list(rows[0].filled) == [1] and len(rows[1].cells) == 2 and not rows[1].follows_gap:
        return 0
    for at in range(min(first + _LONGEST_PREAMBLE, len(rows) - 1), first, -1):
        if _follows_preamble(rows, at):
            return at
    return first if _follows_titles(rows, first) else 0


def header_height(rows: list[SheetRow], *, has_header: bool | None) -> int:
    """How many of the rows, from the first, name the columns."""
    if not rows or (has_header is None and _is_item(rows[0], _below(rows, 0))):
        return 0
    for at, row in enumerate(rows[1:3], 1):
        if row.filled and all(map(_QUALTRICS_ID.match, row.filled.values())):
            return at + 1
    if len(rows) > 3 and _has_three_levels(rows):
        return 3
    return 2 if len(rows) > 1 and _continues(rows[:1], rows[1], _below(rows, 1)) else 1


def joined_header(rows: list[list[str]]) -> list[str]:
    """One name for each column. The first row's are kept if they tell the columns apart, as Qualtrics' ids do."""
    columns = [[cell.strip() for cell in cells] for cells in zip_longest(*rows, fillvalue="")]
    firsts = [parts[0] for parts in columns if any(parts)]
    if len(rows) == 1 or (all(firsts) and len(set(firsts)) == len(firsts)):
        return [parts[0] for parts in columns]
    for left, parts in pairwise(columns):
        # A heading is written once, above the first of its columns.
        start = next((level for level, part in enumerate(parts) if part), 0)
        parts[:start] = left[:start]
    return [" - ".join(dict.fromkeys(filter(_is_name, parts))) or parts[0] for parts in columns]


def may_be_an_item(rows: list[SheetRow]) -> bool:
    """Whether the header has no words above any numbers or dates, but years, say, or nothing."""
    below = _below(rows, 0)
    return bool(below.typed.keys() - {0}) and not below.words_in(rows[0])


def may_be_units(rows: list[SheetRow]) -> bool:
    """Whether the first of these items has nothing but words above numbers."""
    return len(rows) > 2 and 0 not in rows[0].filled and set(_below(rows, 0).words_in(rows[0])) == set(rows[0].filled)


def _is_name(part: str) -> bool:
    return bool(part) and part not in _NO_OPTION and not _QUALTRICS_ID.match(part)


def _below(rows: list[SheetRow], at: int) -> Columns:
    return Columns(rows[at + 1 : at + 1 + _SAMPLE])


def _is_item(row: SheetRow, below: Columns) -> bool:
    """Whether it holds dates, amounts or addresses like the rest, where a header would have words."""
    if _COLUMN_NAME.fullmatch(row.first) and not any(_COLUMN_NAME.fullmatch(each.first) for each in below.rows):
        return False
    if not below.rows:
        return bool(row.typed.keys() - _labels_in(row, below))
    values = _values_in(row, below)
    unlike = [at for at, kind in below.typed.items() if row.kinds.get(at) not in (kind, "placeholder", None)]
    is_plain = all(row.filled[at].isdecimal() for at in values)
    return bool(values) and (not unlike or (len(values) > len(unlike) and not is_plain))


def _names_columns(row: SheetRow) -> bool:
    return any(map(_COLUMN_NAME.fullmatch, row.filled.values()))


def _values_in(row: SheetRow, below: Columns) -> list[int]:
    """Where it is like the rows below, other than by numbers that head columns."""
    labels = _labels_in(row, below)
    return [at for at in below.alike_in(row) if at not in labels]


def _labels_in(row: SheetRow, below: Columns) -> list[int]:
    """Years above amounts, or a series such as 0, 1, 2."""
    whole = {at: int(text) for at, text in row.filled.items() if len(text) < 10 and text.isdecimal()}
    under = [text for at in whole for text in below.texts(at)]
    if all(_YEAR.fullmatch(row.filled[at]) for at in whole):
        return [] if under and all(map(_YEAR.fullmatch, under)) else list(whole)
    numbers = list(whole.values())
    steps = {after - before for before, after in pairwise(numbers)}
    if len(numbers) < 3 or len(steps) > 1 or min(steps) <= 0:
        return []
    return list(whole) if len(numbers) > 4 or numbers[:2] == [0, 1] or not all(map(str.isdecimal, under)) else []


def _follows_titles(rows: list[SheetRow], at: int) -> bool:
    """Rows of one cell are titles, unless they may be items whose other cells are empty."""
    row, titles, below = rows[at], rows[:at], _below(rows, at)
    # A single column may end with a few cells that hold the separator.
    is_outnumbered = at > len(rows) - at and not below.words_in(row)
    if not row.follows_gap and (is_outnumbered or (not below.rows and _is_item(row, below))):
        return False
    if row.follows_gap or all(len(title.cells) < len(row.cells) for title in titles):
        return not (_is_item(row, below) and any(map(below.alike_in, titles)))
    if _is_item(row, below):
        return all(below.words_in(title) for title in titles)
    following = rows[at + 1 : at + 1 + _SAMPLE]
    return at < 2 or bool(below.words_in(row)) or 2 * sum(each.is_lone for each in following) < len(following)


def _follows_preamble(rows: list[SheetRow], at: int) -> bool:
    """Whether the table begins at this row, though rows above it have several cells too."""
    row, above = rows[at], [each for each in rows[:at] if not each.is_lone]
    if row.is_lone or _is_labelled(row) or any(min(each.filled) in each.typed for each in above[1:]):
        return False
    below, unlabelled = _below(rows, at), [each for each in above if not _is_labelled(each)]
    words = below.words_in(row)
    if min(above[0].filled) in above[0].typed and len(words) < 2:
        return False
    is_apart = any(each.follows_gap for each in rows[rows.index(above[-1]) + 1 : at + 1])
    # Data tools leave the first column unnamed.
    columns = (below.usual or set(row.filled)) - {0}

    def is_narrow(each: SheetRow) -> bool:
        return bool(columns - each.filled.keys())

    if _is_item(row, below):
        is_title = (is_narrow(each) and _is_remark(each) and not below.alike_in(each) for each in unlabelled)
        return all(is_title) and (is_apart or all(map(is_narrow, above)))
    if _values_in(row, below) or (not words and any(text in below.texts(place) for place, text in row.filled.items())):
        return False
    adjoins = not is_apart and above[-1] in unlabelled and not (len(words) > 2 and _SUMMARY.search(above[-1].first))
    if adjoins and (_continues(above[-1:], row, below) or any(map(below.alike_in, unlabelled[1:]))):
        return False
    if unlabelled and (_is_table(unlabelled) or 4 * len(columns - row.filled.keys()) > len(columns)):
        return False

    def is_preamble(each: SheetRow) -> bool:
        if each not in unlabelled:
            return is_narrow(each) or is_apart or bool(words) or len(above) - len(unlabelled) > 1
        if not is_narrow(each):
            # Above a narrow table, a title and its date fill every column.
            if _is_remark(each) and not _names_columns(each) and (_names_columns(row) or (is_apart and words)):
                return True
            return is_apart and len(words) > 1 and len(below.alike_in(each)) < 2
        is_far_narrower = 2 * len(each.filled) <= len(row.filled) or len(each.cells) < len(row.cells)
        return bool(words) or _is_remark(each) or (is_apart and bool(below.rows) and is_far_narrower)

    return all(map(is_preamble, above))


def _is_labelled(row: SheetRow) -> bool:
    """As in "Account:", "Everyday". In a header, the second cell would end with a colon too."""
    label, value, *_ = *row.filled.values(), "", ""
    return label.endswith(_COLONS) and not value.endswith(_COLONS)


def _is_remark(row: SheetRow) -> bool:
    """A comment, or a title with a date, with or without its year."""
    if _REMARK.match(row.first) and not _QUESTION_ID.match(row.first):
        return True
    endings = (" ".join(text.split()[-count:]) for text in row.filled.values() for count in range(1, 6))
    # "May" alone can be a column's name.
    return any("date" in (kind_of(each), kind_of(f"{each} 2000")) for each in endings if not each.isalpha())


def _is_table(rows: list[SheetRow]) -> bool:
    """Whether these are a table of their own, and not a statement's summary."""
    summary = sum(bool(_SUMMARY.search(row.first)) for row in rows)
    below = Columns(rows[1:])
    is_typed = any(all(at in row.typed for row in rows[1:]) for at in below.words_in(rows[0]))
    return 2 * summary < len(rows) and ((len(rows) > 2 and is_typed) or len(rows) > 15)


def _has_three_levels(rows: list[SheetRow]) -> bool:
    """The middle row need not name every column, as the last does."""
    (top, middle, last), below = rows[:3], _below(rows, 2)
    if not below.words_in(last) or _values_in(middle, below) or not _continues([top, middle], last, below):
        return False
    return 0 not in middle.filled or _continues([top], middle, below)


def _continues(header: list[SheetRow], row: SheetRow, below: Columns) -> bool:
    """Whether the row is a further one of the header."""
    names = {at: text for each in header for at, text in each.filled.items()}
    unnamed = below.used - names.keys() - {0}
    key = min(below.always & names.keys(), default=None)
    lacks_key = key is not None and key not in row.filled
    words = below.words_in(row)
    if _NO_OPTION & set(row.filled.values()) and (lacks_key or (words and not _values_in(row, below))):
        return True
    if _values_in(row, below) or row.follows_gap:
        return False
    if unnamed and lacks_key and unnamed <= row.filled.keys():
        # Under a question with several answers, a column holds its own option or nothing.
        has_options = all(set(below.texts(at)) == {row.filled[at]} for at in unnamed)
        return bool(words or key in below.typed or has_options or _labels_in(row, below))
    if len(words) < len(below.typed.keys() & row.filled.keys()):
        return False
    repeated = [at for at, text in row.filled.items() if _letters(text) == _letters(names.get(at, "")) != ""]
    if set(repeated) & set(words) or (len(repeated) > 1 and 2 * len(repeated) >= len(row.filled)):
        return True
    has_questions = any(_QUESTION_ID.fullmatch(names.get(at, "")) and "?" in text for at, text in row.filled.items())
    if has_questions and repeated:
        return True
    has_groups = _repeats(row) and bool(unnamed & set(words))
    spans = [at for at in words if names.get(at) and names[at] in (names.get(at - 1), names.get(at + 1))]
    has_spans = len(spans) > 1 and len({(names[at], row.filled[at]) for at in spans}) == len(spans)
    return bool(words) and (has_questions or has_groups or has_spans or all(map(_UNIT.fullmatch, row.filled.values())))


def _repeats(row: SheetRow) -> bool:
    """As in Q1, Q2, Q1, Q2, and not as in absent, absent."""
    texts = list(row.filled.values())
    return len(set(texts)) < len(texts) and all(left != right for left, right in pairwise(texts))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
