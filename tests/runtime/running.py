"""Runs a document on the real engine with the in-memory journal."""

from dataclasses import replace

from graph.inputs import bind_inputs
from graph.validator import compile_plan
from runtime.catalogue import catalogue
from runtime.connections import Connection, Models
from runtime.engine.run import Engine
from runtime.filling import loaded
from runtime.memory import MemoryJournal
from runtime.network.clients import close_clients
from runtime.services import Services


def services(server=None):
    connection = server and Connection(name="test", base_url=server.url, api_key="test-key", model="test-model")
    return Services(Models(connection))


async def run(document, inputs=None, *, server=None, journal=None, resuming=False, **options):
    """The outcome, with its loop outputs loaded. Other keywords go to the engine."""
    plan = compile_plan(document, catalogue())
    engine = Engine(plan, journal or MemoryJournal(), services(server), **options)
    try:
        outcome = await engine.run(bind_inputs(plan.inputs, inputs or {}), resuming=resuming)
    finally:
        await close_clients()
    variables = {name: await loaded(value) for name, value in outcome.variables.items()}
    return replace(outcome, output=await loaded(outcome.output), variables=variables)
