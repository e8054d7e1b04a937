"""A loop that runs to its end without meeting its `until` says so."""

import pytest
from django.core.management import call_command

from studio.sdk import run_flow
from tests.flows import ask, each, flow, loop, text

ONCE = 'Loop "tries" ran to its end without meeting its "until".'
TWICE = 'Loop "tries" ran to its end 2 times without meeting its "until".'
SAY = text("say", "{{ loop_index }}")
FAILS_LAST = text("say", "{{ 1 / (2 - loop_index) }}")


def tries(until, source=3, body=SAY, **settings):
    return loop("tries", source, body, until=until, **settings)


@pytest.mark.parametrize(
    "step, status, warnings",
    [
        (tries(False), "succeeded", [ONCE]),
        (tries(False, [1, 2]), "succeeded", [ONCE]),
        (tries(False, limit=2), "succeeded", [ONCE]),
        (tries(False, body=FAILS_LAST, on_error="continue"), "partial", [ONCE]),
        (tries(False, body=FAILS_LAST), "failed", []),
        (tries("{{ loop_index == 2 }}"), "succeeded", []),
        (tries(None), "succeeded", []),
    ],
)
def test_only_a_loop_that_ran_out_says_so(commands, step, status, warnings):
    for run in commands.run(flow(step)), run_flow(flow(step)):
        assert (run["status"], run["warnings"]) == (status, warnings)


def test_a_trial_that_stops_early_says_nothing(commands):
    assert commands.json("run", commands.file(flow(tries(False))), "--trial", 2)["warnings"] == []


def test_the_terminal_says_it(commands, capfd):
    call_command("run", str(commands.file(flow(tries(False)))))
    assert ONCE in capfd.readouterr().err


def test_inner_passes_are_counted_once_over_resumes_and_can_be_found(commands, editor):
    document = each(tries("{{ loop_index == item }}"), ask("check", "{{ item }}"))
    run = commands.run(document, {"rows": [9, 1, 8]})
    for _ in range(3):
        run = commands.answer(run, "yes")
    shown = editor.get(f"/api/runs/{run['id']}/").json()
    assert (shown["status"], shown["warnings"], shown["loops"]["tries"]["until_unmet"]) == ("succeeded", [TWICE], 2)
    found = editor.get(f"/api/runs/{run['id']}/iterations/?loop=tries&search=until_unmet").json()["results"]
    assert [row["iteration"] for row in found] == [[0, 2], [2, 2]]
    assert commands.retry(run)["warnings"] == [TWICE]


def test_a_loop_that_tries_again_counts_only_its_last_attempt(commands):
    inner = tries(False, body=text("say", "until_unmet"))
    run = commands.run(each(inner, text("n", "{{ item | int }}"), max_retries=1), {"rows": ["1", "x"]})
    assert run["warnings"] == [TWICE]
