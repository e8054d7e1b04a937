"""Runs a script on the engine, and says how it ended."""

from typing import Any

from graph.batches import ROWS
from runtime.connections import Models, environment_connection
from runtime.engine.run import Engine, Outcome, check_ready
from runtime.loops.batches import batch_result
from runtime.mail.connection import environment_mail
from runtime.secrets import Secrets, environment_secrets
from runtime.services import Services
from runtime.usage import Caps
from studio.sdk.blueprint import Blueprint
from studio.sdk.calling import Calls
from studio.sdk.engine import ScriptEngine
from studio.sdk.errors import logger
from studio.sdk.folder import Folder, Unrecorded
from studio.sdk.planning import inputs_of, plan_for
from studio.sdk.script import Ending, Script


async def execute_script(script: Script, calls: Calls) -> Ending:
    blueprint, folder = Blueprint(script), Folder()
    plan = plan_for(blueprint, folder)
    inputs: dict[str, Any] = inputs_of(blueprint) if script.rows is None else {ROWS: script.rows}
    engine: ScriptEngine
    if script.record:
        from studio.sdk.home import open_studio

        await open_studio()
        from studio.sdk.recording import record_script

        recorded, stored = await record_script(blueprint, calls, plan, inputs, folder)
        engine, outcome = recorded, recorded.outcome
    else:
        services = environment_services()
        check_ready(plan, services, Caps())
        engine, stored = ScriptEngine(blueprint, calls, plan, Unrecorded(folder), services), {}
        outcome = await engine.run(inputs)

    run = run_object(engine, outcome, folder) | stored
    if blueprint.reads_input and run["variables"].get(blueprint.input) is script.text:
        del run["variables"][blueprint.input]
    ending = Ending(run, cause=engine.cause_of(outcome), escape=calls.escape)
    if script.rows is not None:
        ending.batch = batch_result(engine.run_id, script.rows, engine.rows.values(), engine.control.usage)
        ending.batch |= {"id": engine.run_id} if script.record else {}
    if ending.cause:
        logger.error("%s", outcome.error, exc_info=ending.cause)
    return ending


def environment_services() -> Services:
    return Services(Models(environment_connection()), Secrets(environment_secrets()), mail=environment_mail())


def run_object(engine: Engine, outcome: Outcome, folder: Folder) -> dict[str, Any]:
    usage = engine.control.usage
    return {
        "id": engine.run_id,
        "status": outcome.status,
        "output": outcome.output,
        "variables": outcome.variables,
        "error": outcome.error,
        "reason": outcome.reason,
        "files": folder.names,
        "usage": {name: getattr(usage, name) for name in ("prompt_tokens", "completion_tokens", "total_tokens")},
        "cost": usage.cost,
        "tokens_estimated": usage.estimated,
        "asks": [],
        # A script's own loops have no `until`.
        "warnings": [],
    }
