"""For the editor's tests: runs the flow documents on standard input, and prints what each one computed.

A prompt begins with its step's mark and a colon. The answer depends on the prompt and on each field's place, and not on
the field's name.
"""

import asyncio
import json
import sys
from zlib import crc32

from graph.inputs import bind_inputs
from graph.problems import Refusal
from graph.validator import check_fields, compile_plan
from runtime.catalogue import catalogue
from runtime.engine.run import Engine
from runtime.filling import loaded
from runtime.memory import MemoryJournal
from runtime.network.clients import close_clients
from tests.model_server import ModelServer
from tests.runtime.running import services


async def computed(document, server):
    models = [node["config"] for node in document["nodes"] if node["kind"] == "llm"]
    fields = {model["prompt"].partition(":")[0]: model["schema"]["properties"] for model in models}

    def answer(prompt):
        names = fields[prompt.partition(":")[0]]
        return json.dumps({name: f"{crc32(prompt.encode()):x}/{place}" for place, name in enumerate(names)})

    server.answer, server.prompts = answer, []
    try:
        check_fields(plan := compile_plan(document, catalogue()), {})
    except Refusal as refusal:
        return {"status": "refused", "error": str(refusal), "prompts": [], "output": None}
    outcome = await Engine(plan, MemoryJournal(), services(server)).run(bind_inputs(plan.inputs, {}))
    output = await loaded(outcome.output)
    return {"status": outcome.status, "error": outcome.error, "prompts": sorted(server.prompts), "output": output}


async def main():
    with ModelServer() as server:
        print(json.dumps([await computed(document, server) for document in json.load(sys.stdin)]))
        await close_clients()


if __name__ == "__main__":
    asyncio.run(main())
