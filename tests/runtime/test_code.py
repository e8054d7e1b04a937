import asyncio
import os
import subprocess
import sys

import psutil
import pytest

from graph.validator import compile_plan, validate
from runtime.catalogue import catalogue
from runtime.engine.run import Engine
from runtime.memory import MemoryJournal
from runtime.network.clients import close_clients
from runtime.sandbox.abilities import LACKING, MAX_PRINTED, MODULES, WORKERS, WORKERS_PER_RUN
from runtime.sandbox.printout import Printout
from tests.flows import each, flow, loop, step
from tests.product import PATIENCE, eventually
from tests.runtime.running import run, services

SPIN_IF_NEGATIVE = "def main(item):\n    print('began')\n    while item < 0:\n        pass\n    return item"


def code(source, **settings):
    return step("code", "calc", source=source, **settings)


def per_item(source, timeout=None, **settings):
    call = code(source, inputs={"item": "{{ item }}"}, timeout=timeout)
    return each(call, on_error="continue", **settings)


async def record(source, **settings):
    return (await run(flow(code(source, **settings)))).steps[-1]


def faults(source):
    return [(problem.code, problem.message) for problem in validate(flow(code(source)), catalogue())]


def workers():
    """The living ones: one that was killed is still listed until it is reaped."""
    found = {process.pid: process.info for process in psutil.process_iter(["ppid", "name", "status"])}
    living = {"ppid": os.getpid(), "name": "monty"}.items()
    return {pid for pid, info in found.items() if living <= info.items() and info["status"] != psutil.STATUS_ZOMBIE}


@pytest.fixture
def printed(monkeypatch):
    """A queue of what steps print, as they print it."""
    queue = asyncio.Queue()
    monkeypatch.setattr(Printout, "write", lambda self, stream, text: queue.put_nowait(text))
    return queue


async def test_values_arrive_and_return_unchanged():
    rows = [{"z": 'é\0😀"\\', "a": [0.1, 1.0, 1e300, -(10**40), True, None, {}]}, "{{ item }}"]
    output = (await run(per_item("def main(item): return item"), {"rows": rows})).output
    assert repr(output) == repr(rows)


async def test_the_source_is_no_template_and_may_reuse_built_in_names():
    assert (await record("len = json = type = 0\ndef main(): return f'{{ {len} }}'")).output == "{ 0 }"


async def test_one_expression_may_give_all_the_inputs():
    document = each(code("def main(a, b): return a + b", inputs="{{ item }}"), on_error="continue")
    assert (await run(document, {"rows": [{"a": 1, "b": 2}, "no object"]})).output == [3, None]


async def test_main_may_be_async():
    assert (await record("async def main(): return 1")).output == 1


async def test_tuples_become_lists_and_counters_objects():
    source = (
        "from collections import Counter, defaultdict\ndef main(): return (1, (2,)), Counter([7, 7]), defaultdict(int)"
    )
    assert (await record(source)).output == [[1, [2]], {"7": 2}, {}]


@pytest.mark.parametrize(
    "value", ["float('nan')", "[float('inf')]", "{1}", "b'x'", "main", "range(3)", "{(1, 2): 3}", "ring", "deep"]
)
async def test_a_result_that_is_not_json_fails_the_step(value):
    source = f"ring = []\nring.append(ring)\ndeep = []\nfor _ in range(150): deep = [deep]\ndef main(): return {value}"
    assert (await record(source)).cause == "the result is not JSON"


async def test_a_result_is_bounded():
    assert (await record("def main(): return 'é' * 9_000_000")).cause == "the result is too large"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_an_error_gives_the_users_line_and_a_cause_without_data(newline):
    source = newline.join(["def read(row):", "    return int(row)", "def main(row):", "    return read(row)"])
    failed = await record(source, inputs={"row": "n/a"})
    assert failed.cause == "ValueError on line 2"
    assert failed.error.startswith("ValueError on line 2: ") and "n/a" in failed.error


async def test_inputs_that_do_not_fit_main_are_named():
    failed = await record("def main(row): return row", inputs={"line": 1})
    assert "'line'" in failed.error and "must match the parameters" in failed.error


async def test_half_a_character_fails_only_its_item():
    assert (await run(per_item("def main(item): return item"), {"rows": ["\ud800", "b"]})).output == [None, "b"]


async def test_what_is_printed_is_kept_also_on_failure_and_bounded():
    failed = await record("def main():\n    print('so far', 1)\n    raise ValueError('x' * 10**6)")
    assert failed.attempts[0].printed == "so far 1\n" and len(failed.error) < 2_000
    flood = await record("def main():\n    for _ in range(1000): print('x' * 99)")
    assert flood.status == "succeeded"
    assert flood.attempts[0].printed[MAX_PRINTED:] == "\n… and 90,000 more characters"


async def test_each_item_has_a_fresh_session_and_its_own_random_numbers():
    source = "import random\nseen = []\ndef main(item):\n    seen.append(item)\n    return seen, random.random()"
    output = (await run(per_item(source), {"rows": [1, 2, 3]})).output
    assert [seen for seen, _ in output] == [[1], [2], [3]]
    assert len({number for _, number in output}) == 3


async def test_there_are_no_files_and_no_environment(tmp_path, monkeypatch):
    (tmp_path / "kept").write_text("private")
    monkeypatch.setenv("KEPT", "private")
    for use in [
        "open(folder + '/kept').read()",
        "open(folder + '/new', 'w')",
        "os.listdir(folder)",
        "os.getenv('KEPT')",
    ]:
        failed = await record(f"import os\ndef main(folder): return {use}", inputs={"folder": str(tmp_path)})
        assert "no files, network or environment" in failed.error
    assert not (tmp_path / "new").exists()


async def test_the_listed_modules_are_exactly_those_that_import():
    names = sorted({name for name in sys.stdlib_module_names if not name.startswith("_")} | set(MODULES))
    source = "def main(item):\n    exec('import ' + item)\n    return item"
    outcome = await run(per_item(source), {"rows": names})
    assert [name for name in outcome.output if name] == list(MODULES)
    missing = await record("import socket\ndef main(): pass")
    assert missing.error.startswith("ModuleNotFoundError on line 1") and ", ".join(MODULES) in missing.error


async def test_what_is_said_to_be_lacking_is():
    uses = {"yield": "def f(): yield", "del": "x = 1; del x", "subclasses of Exception": "class E(Exception): pass"}
    for feature in LACKING:
        source = uses.get(feature, f"class C:\n    {feature}\n    def f(x): pass") + "\ndef main(): pass"
        told = faults(source)[0][1] if faults(source) else (await record(source)).error
        assert "Python steps do not support" in told


async def test_too_much_memory_fails_one_item():
    outcome = await run(per_item("def main(item): return len('x' * item)"), {"rows": [10**9, 2]})
    assert outcome.output == [None, 2]
    assert "256 MB" in outcome.variables["loop_errors"][0]["error"]


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "time.sleep(600)",
        "while True:\n        try:\n            while True: pass\n        except BaseException: pass",
    ],
)
async def test_a_runaway_times_out_and_keeps_what_it_printed(body):
    failed = await record(f"import time\ndef main():\n    print('began')\n    {body}", timeout=0.1)
    assert (failed.cause, failed.attempts[0].printed) == ("no result within 0.1 s", "began\n")


async def test_waiting_for_a_worker_is_not_timed():
    source, rows = "import time\ndef main(item):\n    time.sleep(0.05)\n    return item", list(range(WORKERS * 3))
    assert (await run(per_item(source, timeout=0.2, concurrency=len(rows)), {"rows": rows})).output == rows


def begin(document, rows):
    engine = Engine(compile_plan(document, catalogue()), MemoryJournal(), services())
    return asyncio.create_task(engine.run({"rows": rows}))


async def test_other_items_pass_a_runaway_and_cancelling_kills_it(printed):
    running = begin(per_item(SPIN_IF_NEGATIVE, timeout=3600, concurrency=2), [-1, *range(10)])
    async with asyncio.timeout(PATIENCE):
        for _ in range(11):
            await printed.get()
    started = workers()
    running.cancel()
    await asyncio.wait([running])
    await asyncio.to_thread(eventually, lambda: started - workers())
    await close_clients()


async def test_a_run_that_hangs_on_every_item_leaves_workers_for_other_runs(printed):
    source = "import time\ndef main(item):\n    print('began')\n    time.sleep(item)"
    hanging = begin(per_item(source, timeout=3600, concurrency=WORKERS), [3000] * WORKERS)
    async with asyncio.timeout(PATIENCE):
        for _ in range(WORKERS_PER_RUN):
            await printed.get()
        assert (await begin(per_item(source), [0])).status == "succeeded"
    hanging.cancel()
    await asyncio.wait([hanging])
    await close_clients()


async def test_a_sandbox_that_cannot_start_pauses_the_run_and_fails_no_item(monkeypatch, tmp_path):
    monkeypatch.setenv("MONTY_BIN", str(tmp_path / "absent"))
    outcome = await run(flow(loop("each", 2, code("def main(): return 'never run'"), on_error="continue")))
    assert outcome.status == "paused" and "sandbox could not start" in outcome.reason


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("def main():\n    return 1 +* 2", "error on line 2"),
        ("def main():\n    yield 1", "line 2: Python steps do not support yield"),
        ("def mainly(): pass", 'no function "main"'),
        ("", 'no function "main"'),
        ("def main(): return " + "(" * 5000, "error"),
    ],
    ids=["syntax", "unsupported", "misnamed", "empty", "nested"],
)
def test_validation_finds_what_can_never_run(source, told):
    [(problem, message)] = faults(source)
    assert problem == "bad_config" and told in message


def test_validation_runs_nothing_and_knows_the_sandboxs_syntax():
    assert faults('1 / 0\nwhile True: pass\ndef main(row): return f"{row["name"]}"') == []


def test_only_flows_with_python_load_the_sandbox():
    script = "import sys, runtime.catalogue as c; c.catalogue(); sys.exit('pydantic_monty' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    "expression, result",
    [
        ("isinstance((x for x in [1]), list)", True),
        ("next(iter(x for x in [1] if x > 1), None)", None),
        (r"re.match('a$', 'a\n')", None),
        (r"re.findall(r'\w', 'é²', re.ASCII)", ["é"]),
        ("re.sub('x*', '-', 'axb')", "-a-b-"),
        (r"[re.sub('(a)', each, 'ab') for each in (r'\1_', r'\g<1>_', r'\n')]", ["b", "a_b", r"\nb"]),
    ],
)
async def test_the_sandbox_differs_from_python_as_the_manual_says(expression, result):
    ended = await record(f"import re\ndef main(): return {expression}")
    assert (ended.status, ended.output) == ("succeeded", result)


def test_a_replacement_that_would_give_the_wrong_text_is_found_before_any_run():
    def messages(call):
        return [message for _, message in faults(f"import re\ndef main(): return {call}")]

    assert r"Write \g<1>" in messages(r"re.sub('(a)(b)', r'\1_\2', 'ab')")[0]
    assert "on line 2" in messages(r"re.compile('a').sub(r'\n', 'ab')")[0]
    assert messages(r"re.sub(r'(a)\1x\n', r'\g<1>_\1-\\n', r'\1x')") == []
