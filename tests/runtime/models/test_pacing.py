"""Limits and 429s. Time is a number that the tests move, so nothing here depends on the machine's speed."""

import asyncio
import heapq
import math
import time
from itertools import count

import pytest

from runtime.control import Control, abandon
from runtime.models import replies
from runtime.network.pace import MINUTE, Limits, Pace
from runtime.network.pacer import Pacer, pacer_for
from tests.benchmarks.pacing import CONCURRENCY, ITEMS, LATENCY, SERVERS, TARGET, least_time
from tests.flows import each, llm
from tests.model_server import Reply
from tests.runtime.model_runs import ask, models_at, run_with, setup_lock

NO_LIMITS = Limits()
BUSY = Reply(429, "Slow down", headers={"retry-after-ms": "1"})


def simulate(limit, limits, retry_after, round_trip):
    """The benchmark's work on a pace alone. Gives how long it took and how many requests were refused."""
    pace, replies_due, order = Pace(), [], count()
    now, done, refusals = 0.0, 0, 0
    while done < ITEMS:
        next_send = math.inf
        if len(replies_due) < min(CONCURRENCY, ITEMS - done):
            next_send = now + max(0, pace.delay(limits, 1, now))
        if replies_due and replies_due[0][0] <= next_send:
            now, _, sent, wait = heapq.heappop(replies_due)
            if wait:
                refusals += 1
                pace.refused(sent, math.ceil(wait) if retry_after else None, now)
            else:
                done += 1
                pace.answered(sent, 1)
        elif next_send > now:
            now = next_send
        else:
            wait = limit(now + round_trip / 2)
            heapq.heappush(replies_due, (now + (round_trip if wait else LATENCY), next(order), pace.send(1, now), wait))
    return now, refusals


@pytest.mark.parametrize("retry_after", [True, False])
@pytest.mark.parametrize("configured", [600, None])
@pytest.mark.parametrize("name", SERVERS)
def test_every_kind_of_limit_is_used_nearly_to_the_full_with_few_requests_wasted(name, configured, retry_after):
    took, refusals = simulate(SERVERS[name](), Limits(configured), retry_after, round_trip=0.005)
    assert took <= TARGET * least_time(SERVERS[name](), configured)
    assert refusals <= ITEMS / 3


def test_no_minute_holds_more_requests_than_the_limit():
    pace, limits = Pace(), Limits(requests=2)
    pace.send(1, now=0)
    pace.send(1, now=10)
    assert pace.delay(limits, 1, now=20) == MINUTE - 20
    assert pace.delay(limits, 1, now=MINUTE) == 0
    pace.send(1, now=MINUTE)
    assert pace.delay(limits, 1, now=MINUTE) == 10


def test_guessed_tokens_are_corrected_by_what_the_server_counted():
    pace, limits = Pace(), Limits(tokens=1000)
    sent = pace.send(900, now=0)
    assert pace.delay(limits, 200, now=1) > 0
    pace.answered(sent, 100)
    assert pace.delay(limits, 900, now=1) == 0 < pace.delay(limits, 901, now=1)


def test_a_request_larger_than_the_token_limit_goes_alone():
    assert Pace().delay(Limits(tokens=10), 500, now=0) == 0


def test_one_429_holds_everything_and_those_already_out_do_not_lengthen_the_hold():
    pace = Pace()
    for sent in [pace.send(1, now=0) for _ in range(50)]:
        pace.refused(sent, None, now=0.1)
    assert pace.delay(NO_LIMITS, 1, now=0.1) == pytest.approx(0.5)
    pace.refused(pace.send(1, now=0.6), 30, now=0.7)
    assert pace.delay(NO_LIMITS, 1, now=0.7) == pytest.approx(30)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "7", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Fri, 01 Jan 2021 00:00:09 GMT", "date": "Fri, 01 Jan 2021 00:00:00 GMT"}, 9),
        ({"retry-after": "Fri, 01 Jan 2021 00:00:09 GMT"}, None),
        *(({"retry-after": odd}, None) for odd in ("soon", "-1", "nan", "inf", "")),
    ],
)
def test_the_servers_hint_is_read_in_each_of_its_forms(headers, seconds):
    assert replies.Reply(429, headers, b"").retry_after == seconds


async def test_a_small_run_takes_turns_with_a_large_one_that_queued_first():
    now, served, all_queued = 0.0, [], asyncio.Event()
    pacer = Pacer(lambda: now)

    async def wait(seconds):
        nonlocal now
        await (asyncio.Future() if seconds > MINUTE else all_queued.wait())
        now += seconds

    async def call(run):
        await pacer.turn(run, Limits(requests=1), 1, wait)
        served.append(run)

    calls = asyncio.gather(*map(call, ["large"] * 6 + ["small"] * 2))
    asyncio.get_running_loop().call_soon(all_queued.set)
    await calls
    assert served == ["large", "large", "small", "large", "small", "large", "large", "large"]


async def test_the_queue_moves_on_when_its_head_gives_up_even_to_another_thread():
    pacer, limits, loop = Pacer(), Limits(tokens=10), asyncio.get_running_loop()
    first = await pacer.turn("a", limits, 10, asyncio.sleep)
    queued = asyncio.Semaphore(0)

    async def wait(seconds):
        loop.call_soon_threadsafe(queued.release)
        await asyncio.Future()

    head = asyncio.create_task(pacer.turn("a", limits, 10, wait))
    await queued.acquire()
    other = asyncio.create_task(asyncio.to_thread(asyncio.run, pacer.turn("b", limits, 5, wait)))
    await queued.acquire()
    head.cancel()
    pacer.answered(first, 5)
    assert (await other).tokens == 5


async def test_waiting_out_a_429_uses_no_attempt(model):
    model.answer = setup_lock(BUSY, BUSY, Reply(402, headers=BUSY.headers), "fine")
    step = await ask(models_at(model), max_retries=0)
    assert (step.output, len(step.attempts), len(model.prompts)) == ("fine", 1, 4)


@pytest.mark.parametrize("status", [503, 529])
async def test_an_overloaded_server_is_waited_for_as_long_as_it_says(model, status):
    model.answer = setup_lock(Reply(status, "Overloaded", headers={"Retry-After": "500"}))
    outcome = await run_with(models_at(model), each(llm("ask", "a", max_retries=0)), [1], control=PausedOnceWaiting())
    assert (outcome.reason, model.prompts) == ("Paused by Ada", ["a"])
    assert pacer_for(models_at(model).default)._paces["small"].held_for(time.monotonic()) > 400


async def test_a_429_holds_its_model_while_the_others_pass_within_the_connections_limit():
    pacer, limits, waiting = Pacer(), Limits(requests=2), asyncio.Queue()

    async def wait(seconds):
        waiting.put_nowait(seconds)
        await asyncio.Future()

    pacer.refused(await pacer.turn("run", limits, 1, wait, "big"), 500)
    held = asyncio.create_task(pacer.turn("run", limits, 1, wait, "big"))
    assert await waiting.get() > 400
    for name in "small", "tiny":
        await pacer.turn("run", limits, 1, wait, name)
    third = asyncio.create_task(pacer.turn("run", limits, 1, wait, "small"))
    assert await waiting.get() <= MINUTE
    await abandon([held, third])


async def test_a_run_on_one_model_is_not_held_by_a_429_for_another(model):
    model.answer = setup_lock(Reply(429, headers={"Retry-After": "500"}), "fine")
    await run_with(models_at(model), each(llm("ask", "a", model="big")), [1], control=PausedOnceWaiting())
    outcome = await run_with(models_at(model), each(llm("ask", "a")), [1], control=PausedOnceWaiting())
    assert outcome.output == ["fine"]


class PausedOnceWaiting(Control):
    async def wait(self, seconds):
        asyncio.get_running_loop().call_soon(self.halt, "Paused by Ada")
        await super().wait(seconds)


@pytest.mark.parametrize(
    ("settings", "answer"),
    [
        ({}, Reply(429, headers={"Retry-After": "500"})),
        ({"requests_per_minute": 1}, "fine"),
        ({"tokens_per_minute": 20}, "fine"),
    ],
)
async def test_all_runs_of_a_connection_share_its_wait_and_a_pause_ends_it(model, settings, answer):
    model.answer = setup_lock(answer)
    for _ in range(2):
        models, document = models_at(model, **settings), each(llm("ask", "{{ item }}"))
        outcome = await run_with(models, document, ["a", "b"], control=PausedOnceWaiting())
        assert (outcome.reason, model.prompts) == ("Paused by Ada", ["a"])


async def test_ten_minutes_of_nothing_but_429_pause_the_run_and_resuming_starts_the_count_anew(model):
    models = models_at(model)
    pacer, minutes = pacer_for(models.default), lambda: 60 * len(model.prompts)
    real_clock = pacer.clock
    pacer.clock = lambda: real_clock() + minutes()
    model.answer = setup_lock(*[BUSY] * 12, "fine")
    assert "nothing but 429" in await ask(models)
    assert len(model.prompts) == 11
    assert (await ask(models)).output == "fine"
