import asyncio
import json
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from typing import Any

import pytest

from runtime.connections.connection import Connection
from runtime.models import batch_api as module
from runtime.models import transport
from runtime.models.batch_api import BatchApi, BatchFault, Gone, batch_api
from runtime.models.batch_forms import Batch, Outcome, limits_of, line, read_batch
from runtime.network.clients import close_clients
from tests.batch_server import DAY, BatchServer
from tests.model_server import Reply

KEY = "sk-a-secret-key"
ROWS = ["a", "b", "c", "d"]
ANSWERS = {row: f"re: {row}" for row in ROWS}


@pytest.fixture
def provider() -> Iterator[BatchServer]:
    with BatchServer(key=KEY) as server:
        yield server


@pytest.fixture
async def api(provider: BatchServer) -> AsyncIterator[BatchApi]:
    yield await batch_api(Connection("test", provider.url, KEY))
    await close_clients()


async def upload(api: BatchApi, rows: list[str] = ROWS, token: str = "token") -> str:
    with tempfile.TemporaryFile() as file:
        for row in rows:
            body = {"model": "test-model", "messages": [{"role": "user", "content": row}]}
            file.write(line(row, json.dumps(body, ensure_ascii=False, indent=1).encode()))
        return await api.upload(file, token)


async def submit(api: BatchApi, rows: list[str] = ROWS, token: str = "token") -> Batch:
    return await api.create(await upload(api, rows, token), token)


async def finished(api: BatchApi, provider: BatchServer) -> Batch:
    batch = await submit(api)
    provider.finish()
    return await api.get(batch.id)


def gist(outcome: Outcome) -> Any:
    reply = outcome.reply
    return (reply.at("choices", 0, "message", "content") or reply.status) if reply else outcome.code


async def collect(api: BatchApi, batch: Batch, rows: list[str] = ROWS) -> dict[str, Any]:
    outcomes = [outcome async for outcome in api.results(await api.get(batch.id), rows)]
    assert sorted(outcome.custom_id for outcome in outcomes) == sorted(rows)
    return {outcome.custom_id: gist(outcome) for outcome in outcomes}


@pytest.mark.parametrize("like_together", [False, True])
async def test_a_batch_goes_there_and_back_and_leaves_no_file(
    api: BatchApi, provider: BatchServer, like_together: bool
) -> None:
    provider.like_together = like_together
    rows = ["plain", 'two\nlines, "quoted"', "naïve \u2028 日本語", "long" * 50_000]
    batch = await submit(api, rows)
    created_at = provider.batches[0].created_at
    assert (batch.state, batch.created_at, batch.expires_at) == ("in_progress", created_at, created_at + DAY)
    provider.advance(3)
    batch = await api.get(batch.id)
    assert (batch.total, batch.completed, batch.has_ended) == ((0, 0, False) if like_together else (4, 3, False))
    assert await api.find("token", batch.input_file) == batch
    provider.finish()
    assert await collect(api, batch, rows) == {row: f"re: {row}" for row in rows}
    await api.delete_files(*(await api.get(batch.id)).files, None, "file-long-gone")
    assert provider.files == {}


async def test_each_line_without_an_answer_says_why(api: BatchApi, provider: BatchServer) -> None:
    provider.answer = lambda prompt: Reply(500) if prompt == "b" else "fine"
    batch = await submit(api)
    provider.finish(expire=["c"], omit=["d"])
    assert await collect(api, batch) == {"a": "fine", "b": 500, "c": "batch_expired", "d": "batch_expired"}
    batch = await submit(api)
    provider.finish(omit=["d"])
    assert await collect(api, batch) == {"a": "fine", "b": 500, "c": "fine", "d": "missing"}


async def test_a_rejected_batch_gives_its_reason_without_the_key(api: BatchApi, provider: BatchServer) -> None:
    batch = await submit(api)
    provider.reject(f"No batches for {KEY}.")
    batch = await api.get(batch.id)
    assert not batch.is_queue_full
    assert {(outcome.code, outcome.message) async for outcome in api.results(batch, ROWS)} == {
        ("batch_failed", 'The provider rejected the batch. It said: "No batches for [key]."')
    }
    batch = await submit(api)
    provider.reject("Enqueued token limit reached", "token_limit_exceeded")
    assert (await api.get(batch.id)).is_queue_full


async def test_cancelling_keeps_what_was_finished_and_can_be_repeated(api: BatchApi, provider: BatchServer) -> None:
    provider.slow_cancel = True
    batch = await submit(api)
    provider.advance(1)
    assert (await api.cancel(batch.id)).state == "cancelling"
    with pytest.raises(BatchFault, match="not handed over"):
        await collect(api, batch)
    provider.finish()
    assert (await api.cancel(batch.id)).state == "cancelled"
    assert await collect(api, batch) == dict.fromkeys(ROWS, "batch_cancelled") | {"a": "re: a"}


async def test_strange_doubled_and_broken_lines_harm_no_other(api: BatchApi, provider: BatchServer) -> None:
    batch = await finished(api, provider)
    d, c, b, a = provider.files[str(batch.output_file)].splitlines()
    failure = json.dumps({"custom_id": "c", "error": {"code": "server_error"}})
    lines = ["\ufeff" + a, a.replace("re: a", "again"), b[:40], "", "[1]", failure, c, d.replace('"d"', '"x"'), d]
    provider.files[str(batch.output_file)] = "\r\n".join(lines)
    assert await collect(api, batch) == ANSWERS | {"b": "missing"}


@pytest.mark.parametrize("size_is_told", [True, False])
@pytest.mark.parametrize("cut", ["socket", "mid line", "between lines", "empty", "web page"])
async def test_a_cut_off_file_is_never_taken_for_whole(
    api: BatchApi, provider: BatchServer, cut: str, size_is_told: bool
) -> None:
    batch = await finished(api, provider)
    whole = provider.files[str(batch.output_file)]
    parts = {"mid line": whole[:-9], "between lines": whole[: whole.index("\n") + 1], "web page": "<p>Log in</p>\n"}
    once = [Reply(body=whole, cut_at=500) if cut == "socket" else Reply(body=parts.get(cut, ""))]

    def screen(path: str, *request: object) -> Reply | None:
        if path.endswith("/content"):
            return once.pop() if once else None
        return Reply(body={}) if "/files/" in path and not size_is_told else None

    provider.screen = screen
    got = {}
    with pytest.raises(BatchFault) as raised:
        async for outcome in api.results(batch, ROWS):
            got[outcome.custom_id] = gist(outcome)
    assert not raised.value.is_lasting and got.items() <= ANSWERS.items()
    assert got | await collect(api, batch, [row for row in ROWS if row not in got]) == ANSWERS


async def test_results_may_be_larger_than_any_one_reply(provider: BatchServer, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(transport, "LARGEST_REPLY_MB", 0.01)
    provider.answer = lambda prompt: prompt * 9000
    api = await batch_api(Connection("test", provider.url, KEY))
    assert await collect(api, await finished(api, provider)) == {row: row * 9000 for row in ROWS}
    await close_clients()


async def test_results_that_were_deleted_are_gone_and_not_missing(api: BatchApi, provider: BatchServer) -> None:
    batch = await finished(api, provider)
    with pytest.raises(BatchFault, match="not handed over"):
        await anext(api.results(replace(batch, output_file=None), ROWS))
    provider.files.clear()
    with pytest.raises(Gone):
        await collect(api, batch)


async def test_a_batch_whose_reply_was_lost_is_found_on_any_page(api: BatchApi, provider: BatchServer) -> None:
    provider.page_size, provider.list_lag = 2, 1
    provider.after_create = lambda batch: Reply(hang_up=True)
    file_id = await upload(api)
    with pytest.raises(BatchFault) as raised:
        await api.create(file_id, "ours")
    assert raised.value.may_have_happened and len(provider.batches) == 1
    assert await api.find("ours", file_id) is None
    provider.after_create, provider.list_lag = lambda batch: None, 0
    for number in range(5):
        await submit(api, token=f"other-{number}")
    for found in await api.find("ours", None, time.time()), await api.find("forgotten", file_id, time.time()):
        assert found and found.id == provider.batches[0].id
    assert await api.find("nobody's", "file-0") is None


async def test_a_search_stops_at_batches_that_are_too_old(api: BatchApi, provider: BatchServer) -> None:
    provider.page_size = 2
    for number in range(6):
        await submit(api, token=str(number))
        provider.batches[-1].created_at -= (6 - number) * DAY
    provider.headers.clear()
    assert await api.find("ours", None, time.time()) is None
    assert len(provider.headers) == 1


@pytest.mark.parametrize("body", ["<html>", {}, {"data": [{"id": "x"}], "has_more": True}])
async def test_a_list_that_cannot_be_read_never_says_that_there_is_no_batch(
    api: BatchApi, provider: BatchServer, body: Any
) -> None:
    provider.screen = lambda *request: Reply(body=body)
    with pytest.raises(BatchFault):
        await api.find("token", "file-1")


@pytest.mark.parametrize(
    ("reply", "may_have_happened", "is_lasting", "words"),
    [
        (Reply(400, f"Bad {KEY}"), False, True, 'did not create the batch (400). It said: "Bad [key]"'),
        (Reply(401), False, True, "refused the key"),
        (Reply(429, code="insufficient_quota"), False, True, "quota"),
        (Reply(429), False, False, "(429)"),
        (Reply(400, code="token_limit_exceeded"), False, False, "(400)"),
        (Reply(408), True, False, "(408)"),
        (Reply(502, body="<html>"), True, False, "web page"),
        (Reply(body={"ok": True}), True, False, "not a batch"),
        (Reply(body={"id": "batch_1", "status": "validating"}, cut_at=5), True, False, "cannot be reached"),
    ],
)
async def test_a_fault_says_whether_a_batch_may_exist(
    api: BatchApi, provider: BatchServer, reply: Reply, may_have_happened: bool, is_lasting: bool, words: str
) -> None:
    provider.before_create = lambda: reply
    with pytest.raises(BatchFault) as raised:
        await api.create("file-1", "token")
    assert (raised.value.may_have_happened, raised.value.is_lasting) == (may_have_happened, is_lasting)
    assert words in str(raised.value) and len(provider.headers) == 1


async def test_only_a_server_that_was_never_reached_has_surely_done_nothing(
    api: BatchApi, provider: BatchServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    with BatchServer() as stopped:
        unreachable = await batch_api(Connection("stopped", stopped.url))
    with pytest.raises(BatchFault, match="refused") as raised:
        await unreachable.create("file-1", "token")
    assert not (raised.value.may_have_happened or raised.value.is_lasting)
    monkeypatch.setattr(module, "TIMEOUT", 0.05)
    released = threading.Event()
    provider.before_create = lambda: Reply(500) if released.wait() else None
    with pytest.raises(BatchFault, match="did not create the batch within") as raised:
        await api.create("file-1", "token")
    released.set()
    assert raised.value.may_have_happened


async def test_an_upload_whose_id_was_lost_is_deleted_by_its_name(api: BatchApi, provider: BatchServer) -> None:
    provider.page_size = 1
    _, kept, _ = await asyncio.gather(*(upload(api, token=token) for token in ("ours", "other", "ours")))
    await api.delete_uploads("ours")
    assert list(provider.files) == [kept]


def test_odd_fields_of_a_batch_count_as_absent() -> None:
    odd = {"request_counts": {"total": "9", "failed": -1}, "created_at": "soon", "expires_at": 1e99, "errors": [None]}
    assert read_batch({"id": "b", "status": "CANCELED", **odd}, Connection("", "")) == Batch("b", "cancelled")


def test_groq_and_together_take_smaller_files() -> None:
    hosts = ["api.openai.com", "api.groq.com", "api.together.xyz"]
    assert [limits_of(Connection("", f"https://{host}/v1")).size // 10**6 for host in hosts] == [200, 100, 100]
