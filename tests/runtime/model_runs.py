"""Runs flows on the real engine with connections of the test's choosing."""

from dataclasses import replace

from graph.validator import compile_plan
from runtime.catalogue import catalogue
from runtime.connections import Connection, Models
from runtime.engine.run import Engine
from runtime.filling import loaded
from runtime.memory import MemoryJournal
from runtime.services import Services
from tests.flows import flow, llm

KEY = "sk-test-0123456789abcdef"


def models_at(server, **settings):
    return Models(Connection(**{"name": "test", "base_url": server.url, "api_key": KEY, "model": "small"} | settings))


async def run_with(models, document, rows=None, **options):
    """Leaves the clients open, so that several runs can share them."""
    engine = Engine(compile_plan(document, catalogue()), MemoryJournal(), Services(models), **options)
    outcome = await engine.run({} if rows is None else {"rows": rows})
    return replace(outcome, output=await loaded(outcome.output))


async def ask(models, prompt="hello", **settings):
    """The record of one model step, or the reason why its run paused."""
    outcome = await run_with(models, flow(llm("ask", prompt, **settings)))
    return outcome.reason or outcome.steps[-1]


def setup_lock(*answers):
    """Gives these answers in order, and then the last one for ever."""
    left = list(answers)
    return lambda prompt: left.pop(0) if len(left) > 1 else left[0]
