"""Runs a flow document from Python."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graph.cells.notation import NO_NOTATION, FetchedFiles, using_notation
from graph.datasets import Variables
from graph.document import not_a_flow
from graph.inputs import bind_inputs
from graph.problems import Refusal
from graph.tiers import is_batched
from graph.validator import check_fields, compile_plan
from graph.values import parse_json, quote
from runtime.catalogue import catalogue
from runtime.engine.run import Engine, check_ready
from runtime.filling import loaded
from runtime.loops.unmet import unmet_warnings
from runtime.usage import Caps
from studio.sdk.arguments import FilePath
from studio.sdk.calling import Calls
from studio.sdk.folder import Folder, Unrecorded
from studio.sdk.running import environment_services, run_object
from studio.sdk.script import Ending, GivenCaps


@dataclass(frozen=True)
class DocumentRun:
    document: Mapping[str, Any] | FilePath
    inputs: Mapping[str, Any]
    record: bool
    retry_of: str | None
    caps: GivenCaps
    reuse: bool


async def run_document(request: DocumentRun, calls: Calls) -> Ending:
    given = request.document
    document = dict(given) if isinstance(given, Mapping) else await asyncio.to_thread(_read, Path(given))
    plan = compile_plan(document, catalogue())
    if request.record:
        from studio.sdk.home import open_studio

        await open_studio()
        from studio.sdk.recording import record_document

        run = await record_document(
            document, plan, request.inputs, request.retry_of, request.caps, calls, reuse=request.reuse
        )
        return Ending(run)

    folder, services = Folder(), environment_services()
    journal = Unrecorded(folder)
    engine = Engine(plan, journal, services)
    for node in plan.nodes.values():
        if node in engine.senders and all(member.reachable for member in (node, *plan.loops_around(node))):
            raise Refusal(f"Step {quote(node.id)} needs a studio for its questions or child runs. Pass record=True.")
    for node in filter(is_batched, plan.running()):
        raise Refusal(f"Step {quote(node.id)} needs a studio to wait for its provider's batch. Pass record=True.")
    check_fields(plan, {})
    check_ready(plan, services, Caps())
    inputs = bind_inputs(plan.inputs, request.inputs)
    with using_notation(NO_NOTATION, only_for=inputs, fetched=FetchedFiles()):
        run = run_object(engine, await engine.run(inputs), folder)
    run["output"], run["variables"] = await loaded(run["output"]), await loaded(Variables(run["variables"]))
    return Ending(run | {"warnings": unmet_warnings(Counter(loop for loop, _ in journal.unmet))})


def _read(path: Path) -> Any:
    try:
        return parse_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise not_a_flow(f"The file {path} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise not_a_flow(f"The file {path} is no flow document. {error}") from None
