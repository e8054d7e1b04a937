"""Pairs the items of two runs by what they are, and not by where they are in the list.

An item is its loop's key or else its whole value, plus the number of equal ones before it, within its outer item.
Stored identities will not do: an item has none before it begins or in a flow without calls, and only one of the two
runs may have a key.
"""

import threading
import uuid
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from graph.files import as_identified
from graph.made_rows import MadeRows
from graph.row_keys import RowKey, value_digest
from runtime.spill import temporary_database
from runtime.tally import NO_CALLS, Tally
from studio.reports.items.selection import comparable
from studio.reports.scoring.statistics import Agreement, PairedDifference
from studio.reports.scoring.verdicts import Scorer
from studio.runs.paths import WIDTH
from studio.runs.reading import LoopReader, aligned
from studio.runs.status_chunks import in_groups, read_chunks
from studio.runs.unwaited import unwaited_tallies

Group = Literal["changed", "better", "worse", "added", "removed", "all"]
SIDES = "this", "other"
NUMBERS = [each.name for each in fields(Tally)]
COLUMNS = "path", "code", "answer", "is_right", "is_example", "is_reviewed", *NUMBERS

# The letters are those of the status chunks. A failed item's answer is null.
ENDED = "this.code IN ('s', 'f') AND other.code IN ('s', 'f')"
DONE = "this.code = 's' AND other.code = 's'"
# A row that is an example in one run counts in neither.
NO_EXAMPLE = "NOT (this.is_example OR other.is_example)"
SCORED = f"{DONE} AND this.is_right IS NOT NULL AND other.is_right IS NOT NULL"
GROUPS: dict[Group, str] = {
    "changed": f"{ENDED} AND this.answer IS NOT other.answer",
    "better": f"{ENDED} AND {NO_EXAMPLE} AND this.is_right AND other.is_right IS NOT TRUE",
    "worse": f"{ENDED} AND {NO_EXAMPLE} AND other.is_right AND this.is_right IS NOT TRUE",
    "added": "other.path IS NULL",
    "removed": "this.path IS NULL",
    "all": "TRUE",
}
PAIRS = "pairs LEFT JOIN this ON this.rowid = pairs.ours LEFT JOIN other ON other.rowid = pairs.theirs"


@dataclass(frozen=True)
class Level:
    """One loop of one run."""

    loop: str
    keys: tuple[RowKey | MadeRows, ...]
    """The first that can be filled in for a row identifies that row."""
    batched: bool


@dataclass(frozen=True)
class Side:
    """One run's part in a comparison."""

    run: uuid.UUID
    seq: int
    """So that what was worked out for a run is not taken for it once it has moved on."""
    levels: tuple[Level, ...]
    """The loop compared, after those around it."""
    unwaited: tuple[str, ...]
    """The steps inside it that start a child run and do not wait for it."""
    corrections_seq: int
    scorer: Scorer


class Result(NamedTuple):
    path: str
    code: str
    right: bool | None
    """None without an expected answer, for an example, and for an item that did not succeed."""


Pair = tuple[Result | None, Result | None]


@dataclass
class Score:
    """One run's, for the items that succeeded in both. With others, another list would pass for a better flow."""

    agreement: Agreement
    tally: Tally


class Matching:
    """It is kept in a temporary file, so long lists take no more memory than short ones."""

    def __init__(self, this: Side, other: Side) -> None:
        schema = "; ".join(f"CREATE TABLE {name} ({', '.join(COLUMNS)})" for name in SIDES)
        self._file, self._lock = temporary_database(self, schema), threading.Lock()
        with self._file as file:
            for name, side in zip(SIDES, (this, other), strict=True):
                self._read(name, side)
            file.executescript("""
                CREATE INDEX identities ON other_items (identity, number);
                CREATE TABLE pairs AS
                    SELECT a.place AS ours, b.place AS theirs FROM this_items a
                    LEFT JOIN other_items b USING (identity, number) ORDER BY a.place;
                INSERT INTO pairs SELECT NULL, rowid FROM other
                    WHERE rowid NOT IN (SELECT theirs FROM pairs WHERE theirs IS NOT NULL) ORDER BY rowid;
            """)
        tests = [*GROUPS.values(), DONE, f"{DONE} AND this.answer = other.answer"]
        *sizes, self.both_succeeded, self.agreed = self._sums([f"({test})" for test in tests], PAIRS)
        self.groups = dict(zip(GROUPS, sizes, strict=True))
        # The rows that both have are those of the sample, so its weights hold for both.
        self._weighed = next(
            (
                (name, side.scorer.weights)
                for name, side in zip(SIDES, (this, other), strict=True)
                if side.scorer.weights.by_item
            ),
            None,
        )
        self.scores = [self._score(name) for name in SIDES]
        counted = [f"{DONE} AND NOT {NO_EXAMPLE}", f"{SCORED} AND this.is_reviewed"]
        counted += [f"{SCORED} AND this.is_right {sign} other.is_right" for sign in "><"]
        self.examples, self.reviewed, *changes = self._sums(counted, PAIRS)
        self.difference = PairedDifference(*changes)

    def page(self, group: Group, offset: int, limit: int) -> list[Pair]:
        columns = ", ".join(f"{name}.{column}" for name in SIDES for column in ("path", "code", "is_right"))
        query = f"SELECT {columns} FROM {PAIRS} WHERE {GROUPS[group]} ORDER BY pairs.rowid LIMIT ? OFFSET ?"
        with self._lock:
            rows = self._file.execute(query, (limit, min(offset, self.groups[group]))).fetchall()
        return [(_result(*row[:3]), _result(*row[3:])) for row in rows]

    def _score(self, name: str) -> Score:
        terms = [SCORED, f"{SCORED} AND {name}.is_right", *(f"{name}.{column}" for column in NUMBERS)]
        compared, right, *numbers = self._sums(terms, f"{PAIRS} WHERE {DONE}")
        if self._weighed is None:
            return Score(Agreement(right, compared), Tally(*numbers))
        sampled, weights = self._weighed
        rows = self._file.execute(f"SELECT {sampled}.path, {name}.is_right FROM {PAIRS} WHERE {SCORED}")
        counted = Counter((weights.of(path), bool(is_right)) for path, is_right in rows)
        return Score(Agreement.of(counted), Tally(*numbers))

    def _sums(self, terms: list[str], source: str) -> list[int]:
        totals = ", ".join(f"TOTAL({term})" for term in terms)
        return [round(total) for total in self._file.execute(f"SELECT {totals} FROM {source}").fetchone()]

    def _read(self, name: str, side: Side) -> None:
        """Fills that table with the results, and `NAME_items` with their identities, in the same order."""
        file, marks = self._file, ", ".join("?" * len(COLUMNS))
        file.execute(f"CREATE TABLE {name}_items (path, place, identity, number)")
        for level in side.levels:
            file.execute("CREATE TABLE found (path, identity)")
            stored, row_keys = LoopReader(side.run, level.loop), level.keys
            for chunks in in_groups(read_chunks(side.run, level.loop, ())):
                codes = {key: code for chunk in chunks for key, code in chunk.items(None)}
                keys, identities = list(codes), []
                around = self._around(name, keys)
                for key, item in zip(keys, aligned(keys, stored.items(keys), _COUNTED), strict=True):
                    essence = key[-WIDTH:] if item is _COUNTED else _essence(item, row_keys, level.batched)
                    identities.append((key, hash((around.get(key[:-WIDTH]), essence))))
                file.executemany("INSERT INTO found VALUES (?, ?)", identities)
                if level is side.levels[-1]:
                    file.executemany(f"INSERT INTO {name} VALUES ({marks})", _results(side, codes))
            file.executescript(f"""
                DROP TABLE {name}_items;
                CREATE TABLE {name}_items AS SELECT
                    path, rowid AS place, identity, row_number() OVER (PARTITION BY identity ORDER BY rowid) AS number
                    FROM found;
                DROP TABLE found;
            """)
            if level is not side.levels[-1]:
                file.execute(f"CREATE INDEX {name}_paths ON {name}_items (path)")

    def _around(self, name: str, keys: list[str]) -> dict[str, tuple[int, int]]:
        """By path, the identities of the outer items of those."""
        query = f"SELECT path, identity, number FROM {name}_items WHERE path BETWEEN ? AND ?"
        rows = self._file.execute(query, (keys[0][:-WIDTH], keys[-1][:-WIDTH])) if keys else ()
        return {path: (identity, number) for path, identity, number in rows}


@lru_cache(maxsize=2)
def matched(this: Side, other: Side) -> Matching:
    """Kept for the pages that follow."""
    return Matching(this, other)


# In place of the item of a Count loop, which goes by its index.
_COUNTED: Any = object()


def _result(path: str | None, code: str, right: int | None) -> Result | None:
    return None if path is None else Result(path, code, None if right is None else bool(right))


def _results(side: Side, codes: dict[str, str]) -> Iterator[tuple[Any, ...]]:
    done, unwaited = [key for key, code in codes.items() if code == "s"], dict[str, Tally]()
    for path, tally in unwaited_tallies(side.run, side.unwaited, done) if side.unwaited and done else ():
        key = path[: len(done[0])]
        unwaited[key] = unwaited.get(key, NO_CALLS) + tally
    for row in side.scorer.rows(list(codes)):
        code, answer, tally = codes[row.key], None, NO_CALLS
        if code == "s" and row.steps:
            # Answers may be long.
            answer, tally = hash(comparable(row.answer, side.scorer.notation)), row.steps.tally()
            tally = tally + unwaited[row.key] if row.key in unwaited else tally
        yield row.key, code, answer, row.is_right, row.verdict == "example", row.is_reviewed, *tally.numbers()


def _essence(item: Any, keys: Sequence[RowKey | MadeRows], batched: bool) -> Hashable:
    if batched and keys:
        return tuple([_essence(row, keys, False) for row in item])
    for key in keys:
        if parts := key.of(item):
            return tuple(parts)
    # A sheet's row holds only text, and needs no digest, which would take most of the time.
    if isinstance(item, dict) and set(map(type, item.values())) == {str}:
        return frozenset(item.items())
    return value_digest(as_identified(item))
