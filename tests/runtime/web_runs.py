"""Runs HTTP steps on the real engine, with secrets of the test's choosing."""

from dataclasses import replace

from graph.validator import compile_plan
from runtime.catalogue import catalogue
from runtime.engine.run import Engine
from runtime.filling import loaded
from runtime.memory import MemoryJournal
from runtime.secrets import Secrets
from tests.flows import flow, step
from tests.runtime.running import services


def http(url, id="call", **settings):
    return step("http", id, url=url, **settings)


async def run_with(document, inputs=None, secrets=(), journal=None, **options):
    offered = replace(services(), secrets=Secrets({secret.name: secret for secret in secrets}))
    engine = Engine(compile_plan(document, catalogue()), journal or MemoryJournal(), offered, **options)
    outcome = await engine.run(inputs or {})
    return replace(outcome, output=await loaded(outcome.output))


async def call(url, value=None, secrets=(), **settings):
    """The record of one step, which can read `value`."""
    outcome = await run_with(flow(http(url, **settings), inputs={"value": "any"}), {"value": value}, secrets)
    return outcome.steps[-1]
