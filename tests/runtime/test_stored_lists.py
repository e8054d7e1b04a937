import hashlib

import pytest

from graph.datasets import compact_json
from runtime.datasets.indexed import indexed
from runtime.errors import StepError
from runtime.files import Datasets, TemporaryStorage

AWKWARD = [None, "a,]\0\ud800é", {"b": 1, "a": [{}]}, [], 10**30, 0.1, "x" * 70_000]


@pytest.mark.parametrize("entries", [[], [[]], AWKWARD, AWKWARD * 20], ids=len)
def test_a_stored_list_is_its_compact_json_and_any_part_of_it_can_be_read(entries):
    dataset, data = indexed(iter(entries)), compact_json(entries).encode()
    assert (b"".join(dataset.json_pieces()), dataset.digest) == (data, hashlib.sha256(data).hexdigest())
    assert list(dataset) == entries
    for start in range(0, len(entries), 3):
        assert dataset.load(start, min(start + 2, len(entries))) == entries[start : start + 2]


async def test_a_step_may_write_a_dataset_from_an_async_generator():
    async def numbers(count):
        for number in range(count):
            yield number

    datasets = Datasets(TemporaryStorage())
    assert type(short := await datasets.save(numbers(3))) is list and short == [0, 1, 2]
    assert (await datasets.save(numbers(5050))).load(0, 5050) == list(range(5050))
    with pytest.raises(StepError, match=r"An entry of the list cannot be stored\. The value holds a Python set"):
        await datasets.save([1, {2}])
