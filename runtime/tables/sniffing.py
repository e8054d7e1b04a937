"""Works out which character separates a table's cells."""

import re

_DELIMITERS = ("\t", ";", ",")
# Sniffing a whole large file takes half a minute.
SAMPLE = 64 * 1024
_CONTENT = re.compile(r'[^\t;,"\r\n]+')
_QUOTED = re.compile(r'"[^"]*"')
_PADDED_QUOTE = re.compile(r'(?<=[^\t\r\n])"[ \t]++(?![^;,\r\n])')
_LINE = re.compile(r"[^\r\n]+")
_SENTENCE_OR_DECIMAL = re.compile(r"[^\t;,]+(?:[;,] [^\t;,]+)+|-?[0-9.]+,[0-9]+")


def sniff(text: str) -> str | None:
    """Tab, semicolon or comma, or None for a single column. It looks at the first SAMPLE characters."""
    sample, is_cut = _PADDED_QUOTE.sub('"', text[:SAMPLE]), len(text) >= SAMPLE
    lines = _LINE.findall(_QUOTED.sub("_", sample))
    if not any(delimiter in line for line in lines for delimiter in _DELIMITERS):
        return None
    from clevercsv import Detector

    # Only the layout goes in: clevercsv's patterns for URLs and the like can backtrack for minutes on a long cell.
    layout = _CONTENT.sub(lambda run: "1" if run[0].isdecimal() else "x", sample)
    dialect = Detector().detect(layout, delimiters=_DELIMITERS)
    # Ragged rows can look like one column, but then the first line would not hold a delimiter.
    delimiter = (dialect and dialect.delimiter) or max(_DELIMITERS, key=lines[0].count)
    if delimiter in lines[0]:
        return delimiter
    # Cells such as "a;b;c" can outnumber the columns, and the header would then pass for a title.
    if even := next((each for each in _DELIMITERS if _splits_evenly(lines[: -1 if is_cut else None], each)), None):
        return even
    return delimiter if _is_table_below_title(lines, delimiter) else None


def is_spaced(text: str, delimiter: str) -> bool:
    """Whether every delimiter is followed by a space or a quote, as in a table typed by hand."""
    lines = _LINE.findall(_QUOTED.sub('""', text[:SAMPLE]))
    following = [set(re.findall(f"{re.escape(delimiter)}(.)", line)) - {'"'} for line in lines]
    return delimiter != " " and following.count({" "}) > 1 and all(each <= {" "} for each in following)


def _splits_evenly(lines: list[str], delimiter: str) -> bool:
    counts = {line.count(delimiter) for line in lines}
    return len(counts) == 1 and counts != {0}


def _is_table_below_title(lines: list[str], delimiter: str) -> bool:
    """Tells that from a single column whose cells hold unquoted commas, as in sentences or in 1,5."""
    start = next((at for at, line in enumerate(lines) if delimiter in line), None)
    if start is None or _SENTENCE_OR_DECIMAL.fullmatch(lines[start]):
        return False
    table = lines[start:]
    return 2 * sum(delimiter in line for line in table) > len(table)
