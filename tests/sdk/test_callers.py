"""Scripts, notebooks and threads."""

import asyncio
import contextvars
import signal
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain

import pytest

from studio.sdk import AgentFlow, loop
from tests.product import PATIENCE, eventually

QUIET = """
import sys, studio.sdk as sdk
heavy = {"django", "openai", "pydantic", "jinja2", "networkx", "sqlite3"}
print(sorted(heavy & set(sys.modules)))
print(sdk.loop("Say {{item}}", over="words").run({"words": ["a"]}).results, "django" in sys.modules)
"""
STUCK = """
import sys, threading
from studio.sdk import loop

def stuck(ctx):
    print("begun", flush=True)
    threading.Event().wait()

try:
    loop(stuck, count=100, parallel=sys.argv[1] == "parallel", max_workers=1, continue_on_error=True).run()
except KeyboardInterrupt:
    print("interrupted")
"""


def test_importing_loads_no_large_library_and_a_run_leaves_no_file(python):
    done = python.command("-c", QUIET)
    assert (done.stdout, done.stderr) == ("[]\n['re: Say a'] False\n", "")
    assert [path.name for path in python.folder.rglob("*")] == ["work"]


@pytest.mark.parametrize("name", ["graph.py", "runtime.py"])
def test_a_file_that_hides_one_of_our_packages_is_named(python, name):
    (python.folder / name).write_text("import studio.sdk")
    with python.start(name) as process:
        assert f"ImportError: {python.folder / name} hides" in process.communicate()[1]


@pytest.mark.parametrize("way", ["sequential", "parallel"])
def test_ctrl_c_ends_a_script_whose_function_never_returns(python, way):
    with python.start("-c", STUCK, way) as process:
        assert process.stdout.readline() == "begun\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=PATIENCE) == ("interrupted\n", "")


@pytest.mark.parametrize("parallel", [False, True])
def test_a_function_that_exits_is_no_failed_item(parallel):
    with pytest.raises(SystemExit, match="3"):
        loop(lambda ctx: sys.exit(3), count=5, parallel=parallel, continue_on_error=True).run()


def test_more_plain_functions_block_at_once_than_a_default_pool_has_threads_and_none_is_left():
    everyone = threading.Barrier(60, timeout=PATIENCE)
    inner = loop(lambda ctx: everyone.wait(), count=20, parallel=True, max_workers=20)
    assert sorted(chain(*loop(inner, count=3, parallel=True).run().results)) == list(range(60))
    eventually(lambda: not any(thread.name.startswith("loopstudio") for thread in threading.enumerate()))


def test_a_sequential_function_may_use_what_belongs_to_the_callers_thread_and_run_loops_of_its_own():
    def work(ctx):
        asyncio.run(asyncio.sleep(0))
        return ctx.variables["db"].execute("select 1").fetchone(), loop(lambda ctx: 2, count=1).run().results

    with closing(sqlite3.connect(":memory:")) as db:
        assert loop(work, count=1).run({"db": db}).results == [((1,), [2])]


def test_functions_see_the_callers_context_variables():
    user = contextvars.ContextVar("user")
    user.set("Ada")
    assert loop(lambda ctx: user.get(), count=2, parallel=True).run().results == ["Ada"] * 2


async def test_start_works_while_an_event_loop_is_running_as_in_a_notebook():
    async def double(ctx):
        return ctx.previous_result * 2

    assert AgentFlow([lambda ctx: ctx.input, double, "{{previous_output}}"]).start("a")["output"] == "re: aa"


async def test_astart_leaves_its_event_loop_free_while_a_function_blocks_and_can_be_cancelled():
    begun, release, calls = threading.Event(), threading.Event(), []

    def block(ctx):
        calls.append(begun.set())
        release.wait(PATIENCE)

    running = asyncio.create_task(AgentFlow([loop(block, count=5, continue_on_error=True)]).astart())
    await asyncio.to_thread(begun.wait, PATIENCE)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    release.set()
    assert len(calls) == 1


@pytest.mark.parametrize("way", ["threads", "tasks"])
async def test_one_flow_gives_each_of_several_callers_its_own_result_and_tokens(way, model):
    together = threading.Barrier(3, timeout=PATIENCE)

    def letters(ctx):
        together.wait()
        return list(ctx.input)

    flow, texts = AgentFlow([letters, loop("{{item}}", over="previous_output", parallel=True)]), ["a", "bb", "ccc"]
    with ThreadPoolExecutor(3) as pool:
        runs = pool.map(flow.start, texts) if way == "threads" else await asyncio.gather(*map(flow.astart, texts))
    assert [(run["output"], run["usage"]["total_tokens"]) for run in runs] == [
        ([f"re: {letter}" for letter in text], 15 * len(text)) for text in texts
    ]
