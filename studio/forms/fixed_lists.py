"""The columns of an author's own list that hold the flow's wording, such as a prompt for each question."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from graph.cells.columns import bare_name
from graph.plan import Plan
from graph.possible import ANYTHING
from runtime.tables.notation import columns_of
from studio.forms.private import PRIVATE, is_sender, private_parts
from studio.forms.tracing import ColumnRead, Findings

ROWS_READ = 1000
SENTENCE_WORDS = 4


def private_outlines(
    plan: Plan, lists: Mapping[str, Any], fixed: Collection[str], findings: Findings, own_columns: Collection[str]
) -> Iterator[tuple[str, Any]]:
    """Of those `lists` that have a column which is sent, and begins a setting or holds sentences.

    A name or a price that goes into a prompt stays, as it says what its row is about.
    """
    writers = {step for step, _ in private_parts(plan, fixed)}
    sent = [read for read in findings.reads if is_sender(read.reading.node) or read.reading.node.id in writers]
    # After a Look up, a column that the person's file has too is theirs.
    own = set(map(bare_name, own_columns))
    sent = [read for read in sent if not (read.in_doubt and bare_name(read.keys[0]) in own)]
    for name, entries in lists.items():
        rows, is_whole = entries[:ROWS_READ], name in findings.used_whole
        if not all(isinstance(row, dict) for row in rows):
            if is_whole and _has_sentences(rows):
                yield name, [PRIVATE]
            continue
        outline = {column: ANYTHING for row in rows for column in row}
        for column in outline:
            reads = [read for read in sent if read.input == name and bare_name(read.keys[0]) == bare_name(column)]
            if any(map(_leads, reads)) or ((reads or is_whole) and _has_sentences([row.get(column) for row in rows])):
                outline[column] = PRIVATE
        if any(each is PRIVATE for each in outline.values()):
            yield name, [outline]


def _has_sentences(values: list[Any]) -> bool:
    texts = (text for some in columns_of(values).values() for text in some)
    return any(len(text.split(maxsplit=SENTENCE_WORDS)) >= SENTENCE_WORDS for text in texts)


def _leads(read: ColumnRead) -> bool:
    """It begins a text that is no value of a larger setting, as a whole prompt or address does."""
    written = read.reading.node.config.get(read.reading.setting)
    opening = written.lstrip().partition("}}")[0] if isinstance(written, str) else ""
    return opening.startswith("{{") and read.keys[0] in opening
