"""Whatever the validator accepts the engine finishes, and loops agree however many items run at once."""

import asyncio
import copy
import random
import zlib
from collections import Counter
from itertools import count

import pytest

from graph.kinds import KindInfo, setting
from graph.validator import compile_plan, validate
from runtime.catalogue import catalogue
from runtime.control import Control
from runtime.engine.run import Engine
from runtime.errors import StepError
from runtime.filling import loaded
from runtime.memory import MemoryJournal
from runtime.step import Step
from runtime.usage import Caps, Usage
from tests.flows import assign, branch, flow, loop, output, step, switch, text
from tests.product import PATIENCE
from tests.runtime.running import services

INPUTS = {"rows": [3, 1, 4, 1, 5], "u": "u0", "v": "v0"}
FLOWS = 150
TURNS = random.Random()


class Dawdle(Step):
    """A call that takes a random number of turns of the event loop, so that items overtake each other."""

    info = KindInfo("dawdle", "Dawdle", "", "Do", "", "")
    recorded = True
    text: str = setting("Text", fill="text")

    async def run(self, attempt):
        attempt.before_paid_call()
        for _ in range(TURNS.randrange(6)):
            await asyncio.sleep(0)
        attempt.spend(Usage(1))
        if zlib.crc32(self.text.encode()) % 5 == 0:
            raise StepError("Unlucky.")
        return self.text[-12:]


KINDS = {**catalogue(), "dawdle": Dawdle}


class Maker:
    """Mostly sound flows. Now and then it reads a name or adds an edge at random, and leaves it to the validator."""

    def __init__(self, seed):
        self.random, self.numbers, self.ids = random.Random(seed), count(), ["start"]

    def document(self):
        steps, edges = self.level("start", None, list(INPUTS), 0)
        if self.random.random() < 0.3:
            last = steps[-1]["id"]
            steps.append(output(f"{{{{ [{last}, u] }}}}"))
            edges.append(f"{self.random.choice(self.exits(steps[-2]))} -> result")
        document = flow(*steps, edges=edges, inputs=dict.fromkeys(INPUTS, "any"))
        if self.random.random() < 0.3:
            extra = {**self.random.choice(document["edges"]), "to": self.random.choice(self.ids)}
            document["edges"].append(extra)
        if self.random.random() < 0.1:
            document["edges"].remove(self.random.choice(document["edges"]))
        self.random.shuffle(document["nodes"])
        return document

    def level(self, entry, owner, outer, depth):
        steps, edges, sees, followed = [], [], {}, set()
        for _ in range(self.random.randint(1, 4)):
            before = self.random.sample(steps, min(len(steps), self.random.choice([0, 1, 1, 1, 2])))
            names = sorted({name for source in before for name in (source["id"], *sees[source["id"]])})
            node = self.step(outer + names, depth)
            sources = [self.random.choice(self.exits(source)) for source in before] or [entry]
            edges += [f"{source} -> {node['id']}" for source in sources]
            followed.update(source["id"] for source in before)
            sees[node["id"]] = names
            steps.append(node)
        ends = [node for node in steps if owner and (node["id"] not in followed or self.random.random() < 0.2)]
        return steps, edges + [f"{self.random.choice(self.exits(node))} -> {owner}" for node in ends]

    def step(self, names, depth):
        pick, id = self.random.choice, f"n{next(self.numbers)}"
        self.ids.append(id)
        read = f"([{pick(names)}, {pick(self.ids if self.random.random() < 0.03 else names)}] | string)[-30:]"
        match pick(["text", "call", "call", "set", "branch", "switch", *["loop"] * [5, 1, 1, 0][depth]]):
            case "text":
                return text(id, f"{{{{ {read} }}}}")
            case "call":
                return step(
                    "dawdle", id, text=f"{{{{ {read} }}}}", **pick([{}, {"fallback": 0}, {"output_variable": "v"}])
                )
            case "set":
                return assign(id, **{pick(["u", "v", "item"]): f"{{{{ {read} }}}}"})
            case "branch":
                return branch(id, f"{{{{ {read} | length is even }}}}")
            case "switch":
                return switch(id, f"{{{{ {read} | length % 3 }}}}", "0", "1")
        source = pick([0, 2, 3, "{{ rows }}", "{{ rows }}"])
        own = ["loop_index", "loop_total", *([] if type(source) is int else ["item", "item"])]
        body, edges = self.level(f"{id}:body", id, names + own, depth + 1)
        settings = pick([{}, {}, {"limit": 3}, {"batch_size": 2}, {"max_failures": 1}])
        on_error, collect = pick(["stop", "continue", "continue"]), pick(["position", "name", "last", "row"])
        return loop(id, source, *body, edges=edges, on_error=on_error, collect=collect, **settings)

    @staticmethod
    def exits(node):
        ports = {"loop": ["after"], "branch": ["true", "false"], "switch": ["0", "1", "default"]}.get(node["kind"])
        return [f"{node['id']}:{port}" for port in ports] if ports else [node["id"]]


def in_parallel(document):
    parallel = copy.deepcopy(document)
    for node in parallel["nodes"]:
        if node["kind"] == "loop":
            node["config"]["concurrency"] = 3
    return parallel


def accepted(document):
    return all(problem.severity != "error" for problem in validate(document, KINDS))


def may_read_an_earlier_items_write(document):
    """Where a write is skipped for an item, a sequential body reads the one before, and a parallel one does not."""
    plan = compile_plan(document, KINDS)
    for body in (node.body for node in plan.nodes.values() if node.body):
        nodes = list(body.walk())
        reads = {read.name for node in nodes for template in node.templates.values() for read in template.references}
        can_skip = any(node.ports for node in nodes)
        if can_skip and any(node.variables & reads for node in nodes):
            return True
    return False


async def finish(document, seed, calls_between_pauses=None):
    """How the run ends, and how many calls it made."""
    plan, journal, usage, resuming = compile_plan(document, KINDS), MemoryJournal(), Usage(), False
    while True:
        caps = Caps(calls_between_pauses and usage.total_tokens + calls_between_pauses)
        engine = Engine(plan, journal, services(), control=Control(caps, usage))
        TURNS.seed(seed)
        outcome = await asyncio.wait_for(engine.run(INPUTS, resuming=resuming), PATIENCE)
        usage, resuming = engine.control.usage, True
        if outcome.status != "paused":
            break
    assert "unexpected" not in (outcome.error or "")
    assert all(row.status != "running" for rows in journal.passes.values() for row in rows.values())
    variables = {name: await loaded(value) for name, value in outcome.variables.items()}
    went_wrong = outcome.status == "failed" or any(
        row.error for rows in journal.passes.values() for row in rows.values()
    )
    # How much is done beside a failure, and so which failure is named, depends on timing.
    variables.pop("loop_errors", None)
    result = None if outcome.status == "failed" else (await loaded(outcome.output), variables)
    return (outcome.status, result), None if went_wrong else usage.total_tokens


@pytest.mark.parametrize("first", range(0, 2 * FLOWS, FLOWS))
@pytest.mark.heavy
async def test_accepted_flows_finish_alike_in_sequence_in_parallel_and_across_pauses(first):
    seen = Counter()
    for seed in range(first, first + FLOWS):
        document = Maker(seed).document()
        if not accepted(document):
            seen["refused"] += 1
            continue
        sequential = await finish(document, seed)
        assert await finish(document, seed + 1, calls_between_pauses=3) == sequential, seed
        seen[sequential[0][0]] += 1
        parallel = in_parallel(document)
        if parallel != document and accepted(parallel):
            ended = await finish(parallel, seed)
            assert await finish(parallel, seed + 1, calls_between_pauses=5) == ended, seed
            if not may_read_an_earlier_items_write(document):
                assert ended == sequential, seed
                seen["compared"] += 1
    # Otherwise the flows have become too plain to show anything.
    assert min(seen[what] for what in ("refused", "succeeded", "partial", "failed")) >= 5 and seen["compared"] >= 20, (
        seen
    )
