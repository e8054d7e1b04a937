import asyncio
import hashlib
import json
import weakref
from itertools import product

import pytest

from graph.datasets import WouldBlock
from graph.large_values import caching, content_digest, ordered_digest
from graph.row_keys import value_digest
from runtime.datasets.indexed import indexed
from tests.graph.stored_lists import StoredList


def test_a_dataset_is_indexed_and_sliced_like_the_equal_list():
    entries = list(range(10))
    dataset, bounds = StoredList(entries), [None, *range(-12, 13)]
    assert [dataset[index] for index in range(-10, 10)] == entries * 2
    for span in product(bounds, bounds, [None, 3, -1]):
        assert dataset[slice(*span)] == entries[slice(*span)]
    with pytest.raises(IndexError):
        dataset[10]


@pytest.mark.parametrize("length", [0, 1, 63, 64, 1001])
def test_a_dataset_has_the_digests_of_the_equal_list(length):
    entries = [{"b": index, "a": "é\ud800"} for index in range(length)]
    written = hashlib.sha256(json.dumps(entries, separators=(",", ":")).encode()).hexdigest()
    assert StoredList(entries).digest == content_digest(entries) == written
    assert ordered_digest({"rows": StoredList(entries)}) == ordered_digest({"rows": entries})
    assert value_digest(StoredList(entries)) == value_digest(entries)


def test_a_digest_tells_apart_key_orders_and_a_large_value_from_its_digest():
    rows = list(range(100))
    values = [{"a": 1, "b": 2}, {"b": 2, "a": 1}, rows, content_digest(rows), [None, content_digest(rows)], 1, True]
    assert len(set(map(ordered_digest, values))) == len(values)


def test_a_run_digests_a_table_once_and_lets_go_of_the_values_that_pass_through():
    class Table(list):
        reads = 0

        def __getitem__(self, span):
            self.reads += 1
            return super().__getitem__(span)

    table, passed = Table(range(100)), []
    with caching(indexed):
        for number in range(200):
            own = Table([number] * 100)
            passed.append(weakref.ref(own))
            ordered_digest({"table": table, "own": own})
        assert table.reads == 1
        assert sum(each() is not None for each in passed) < 5


async def test_storage_is_never_read_on_the_event_loop():
    dataset = StoredList(list(range(10)))
    with pytest.raises(WouldBlock):
        dataset[5]
    assert await asyncio.to_thread(dataset.read, 5, 6) == [5]
    assert (dataset[5], dataset.entries_read) == (5, 4)
