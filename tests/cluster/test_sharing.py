"""What crosses by Redis: a connection's pace, and a run's progress."""

import json

import pytest
from redis import Redis

from runtime.connections import Connection
from runtime.network.pace import Limits
from runtime.network.pacer import Pacer
from studio.cluster.pacing import RedisLedger
from studio.cluster.redis_thread import redis_thread
from tests.cluster.machines import answers, fan_out, words
from tests.flows import flow, llm
from tests.product import eventually


class MustWait(Exception):
    pass


async def give_up(seconds):
    raise MustWait


async def send(pacer, limits, tokens=1, model="small"):
    """The request, or None if it would have to wait."""
    try:
        return await pacer.turn("run", limits, tokens, give_up, model)
    except MustWait:
        return None


@pytest.fixture
def new_process(redis, settings):
    """Makes the pacer that another process would have for a key. It knows of the others only through Redis."""
    settings.REDIS_URL = redis.new_database()

    def new_process(key="key"):
        return Pacer(ledger=RedisLedger(Connection("Main", "http://127.0.0.1/v1", key)))

    return new_process


async def test_requests_count_against_one_limit_for_each_key(new_process):
    limits = Limits(requests=3)
    assert [bool(await send(new_process(), limits)) for _ in range(4)] == [True, True, True, False]
    assert await send(new_process("another key"), limits)


async def test_tokens_that_one_process_did_not_use_are_free_for_another(new_process):
    first, limits = new_process(), Limits(tokens=100)
    sent = await send(first, limits, 80)
    assert not await send(new_process(), limits, 80)
    first.answered(sent, 10)
    assert await send(new_process(), limits, 80)


async def test_a_429_holds_its_model_in_every_process_and_redis_never_sees_the_key(new_process, settings):
    first = new_process("tangerine")
    first.refused(await send(first, Limits()), retry_after=50)
    assert not await send(new_process("tangerine"), Limits())
    assert await send(new_process("tangerine"), Limits(), model="other")
    keys = redis_thread.ask(Redis.from_url(settings.REDIS_URL).keys).result()
    assert keys and b"tangerine" not in b"".join(keys)


def test_two_workers_keep_to_one_limit(machines, model):
    server, slow = machines.server, {"name": "Slow", "base_url": model.url, "requests_per_minute": 3}
    server.post("/api/connections/", json=slow | {"default_model": "test-model"}).raise_for_status()
    child = flow(llm("say", "{{ word }}", connection="Slow"), inputs={"word": "any"}, name="Slow child")
    machines.publish(child)
    run_id = server.begin(fan_out(8, "Slow child"), {"rows": words(8)})
    begun = "SELECT count(*) FROM runs_run WHERE status IN ('running', 'succeeded')"
    eventually(lambda: machines.product.sql(begun) == [(9,)] and len(model.prompts) >= 3)
    server.post(f"/api/runs/{run_id}/pause/").raise_for_status()
    assert (server.settled(run_id)["status"], len(model.prompts)) == ("paused", 3)


def test_viewers_on_two_servers_see_every_item_end_and_the_servers_share_what_they_read(machines):
    machines.allow(0)
    run_id = machines.server.begin(fan_out(4), {"rows": words(12)})
    with (
        Redis.from_url(machines.product.env["REDIS_URL"]) as redis,
        redis.pubsub() as traffic,
        machines.server.socket(run_id) as first,
        machines.add_server().socket(run_id) as second,
    ):
        traffic.psubscribe(f"*{run_id.replace('-', '')}")
        eventually(traffic.get_message)
        machines.allow(1000)
        for socket in first, second:
            messages = [json.loads(message) for message in socket]
            states = {each["iteration"][0]: each["status"] for message in messages for each in message["iterations"]}
            assert states == dict.fromkeys(range(12), "succeeded")
            assert [each["seq"] for each in messages] == sorted({each["seq"] for each in messages})
        assert b"run.progress" in eventually(traffic.get_message)["data"]
    assert machines.server.run(run_id)["output"] == answers(12)
