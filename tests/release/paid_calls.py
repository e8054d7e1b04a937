"""A release's second home: runs that have paid for calls, and were left in each state that people go on from.

It is kept as a backup, which can be restored into either database. Every answer is numbered, so no two are equal.
"""

import json
import sys
import threading
import time
from itertools import count
from pathlib import Path

from tests.distributions import install
from tests.flows import ask, assign, branch, checkpoint, each, flow, llm, loop, step, subflow, text
from tests.model_server import Reply
from tests.product import PATIENCE, Product, eventually
from tests.release.scenes import environment_for
from tests.web_service import Answer

# Written from the manual of release 0.1.0. Never adapt it.
KINDS = """
import asyncio
from pathlib import Path

from studio.sdk import Attempt, KindInfo, Step, StepError, setting


class WordCount(Step):
    info = KindInfo("word_count", "Count words", "Counts the words of a text.", "Data", "type", "gray")

    text: str = setting("Text", fill="text", widget="text")

    def faults(self):
        if not self.text:
            yield "There is no text."

    async def run(self, attempt: Attempt) -> int:
        return len(self.text.split())


class Mail(Step):
    info = KindInfo("mail", "Mail", "Sends a letter.", "Do", "mail", "gray")
    recorded = True

    to: str = setting("To", fill="text")
    words: int | str = setting("Words", 0, fill="value")

    async def run(self, attempt: Attempt) -> str:
        if "bad" in self.to and not Path("fixed").exists():
            raise StepError("No such address.")
        async with attempt.timed():
            await asyncio.to_thread(self.send)
        return f"sent {self.words} to {self.to}"

    def send(self):
        with Path("sent").open("a") as sent:
            print(self.to, file=sent)
"""
SCRIPT = """
import sys
from studio.sdk import AgentFlow, StepResult, loop

def shout(ctx):
    return StepResult(output=None, variables={"loud": ctx.variables["item"].upper()})

steps = [loop(steps=[shout, "{{ item }} or {{ loud }}"], over="words", continue_on_error=True)]
flow = AgentFlow(name="script", steps=steps, variables={"words": ["a", "bad"]})
print(flow.start(record=True, retry_of=(sys.argv[1:] or [None])[0])["id"])
"""
FIELDS = {"type": "object", "properties": {"why": {"type": "string"}, "topic": {"type": "string"}}}
PRINTS = "def main(value):\n    print('ran')\n    return value\n"
APPENDS = "def main(kept, word):\n    return kept + [word * 20]\n"
SERVICE = "{{ secrets.SERVICE }}"


def code(id, source, output_variable=None, **inputs):
    named = {"output_variable": output_variable} if output_variable else {}
    return step("code", id, source=source, inputs=inputs, **named)


def post(id, path, **settings):
    return step("http", id, url=f"{SERVICE}/{path}", json={"z": "{{ item }}", "a": 1}, **settings)


FLOWS = {
    "sheet": each(
        llm("label", "{{ item.text }}", instructions="Be brief."),
        llm("fields", "fields of {{ label }}", schema=FIELDS),
        code("copy", PRINTS, value="{{ fields }}"),
        on_error="continue",
    ),
    "votes": each(loop("vote", 2, llm("say", "{{ item }}")), on_error="continue"),
    "capped": each(llm("say", "{{ item }}"), step("http", "get", url=SERVICE + "/{{ item }}"), post("post", "post")),
    "approve": flow(
        llm("style", "style"),
        loop("each", "{{ rows }}", llm("draft", "{{ item }}"), ask("check", "Send {{ item }}?"), concurrency=2),
        inputs={"rows": "list", "sender": {"type": "text", "default": "Ada"}},
    ),
    "summary": each(llm("say", "{{ item }}"), then=[ask("check", "All good?"), llm("last", "bad {{ check }}")]),
    "killed": each(
        text("upper", "{{ item | upper }}"),
        assign("count", seen="{{ (seen | default([])) + [upper] }}"),
        branch("any", "{{ seen | length > 0 }}"),
        text("never", "{{ item.nothing }}"),
        llm("first", "{{ seen | join(' ') }}"),
        ask("check", "{{ first }}?", wait=False),
        loop("parts", "{{ [item ~ 1, item ~ 2] }}", llm("part", "{{ first }} {{ part_name }}"), loop_var="part_name"),
        edges=[
            *("each:body -> upper", "upper -> count", "count -> any", "any:false -> never", "never -> first"),
            *("any:true -> first", "first -> check", "check -> parts", "parts:after -> each"),
        ],
    ),
    "carried": each(
        code("add", APPENDS, "kept", kept="{{ kept | default([]) }}", word="{{ item }}"),
        # "spliced" is also the key under which records point to values that are stored elsewhere.
        then=[code("odd", PRINTS, value={"spliced": "{{ kept | length }}"}), llm("last", "bad {{ odd.spliced }}")],
    ),
    "posts": each(post("post", "{{ item }}", timeout=0.5), on_error="continue"),
    "in flight": each(post("post", "{{ item }}")),
    "just sent": each(post("post", "{{ item }}")),
    "child": flow(llm("one", "one"), llm("two", "{{ word }}"), inputs={"word": "text"}),
    "parent": each(subflow("child", "child", word="{{ item }}"), on_error="continue"),
    "asking child": flow(llm("draft", "{{ word }}"), ask("check", "{{ word }}?"), inputs={"word": "text"}),
    "fan-out": each(subflow("child", "asking child", wait=False, word="{{ item }}"), then=[checkpoint("gather")]),
    "again": each(llm("say", "{{ item }}", max_retries=0), max_retries=1),
    "batch": flow(llm("say", "{{ word }}"), ask("check", "{{ word }}?"), inputs={"word": "text"}),
    "editor": each(llm("say", "{{ item }}")),
    "installed": each(
        step("word_count", "words", text="{{ item }}"),
        step("mail", "mail", to="{{ item }}", words="{{ words }}"),
        on_error="continue",
    ),
    "thinking": each(llm("say", "{{ item }}")),
    "other model": each(llm("say", "{{ item }}")),
    "lost model": each(llm("say", "{{ item }}"), llm("more", "more {{ item }}")),
}
FLOWS = {name: document | {"name": name} for name, document in FLOWS.items()}
LETTERS = {"rows": list("abcdef")}
SHEET = [{"text": text} for text in ("same", "same", "bad once", "bad", "long " * 2000)]


def install_kinds(product):
    packages = product.folder / "packages"
    install(packages, "words", KINDS, "WordCount")
    install(packages, "letters", KINDS, "Mail")
    product.env["PYTHONPATH"] = str(packages)


def run_script(product, *arguments):
    """Gives the run's id."""
    python = Product(product.folder, program=[sys.executable])
    python.env = product.env | {"PYTHONPATH": str(Path(product.program[1]).parent)}
    return python.command("-c", SCRIPT, *arguments).stdout.strip()


class Outside:
    """The model and the web service. They refuse "bad" until it is `fixed`, and never answer what is `held`."""

    def __init__(self, model, service):
        self.fixed, self.held, self.numbers = (), "hold", count(1)
        self.holding, self.released = threading.Event(), threading.Event()
        model.answer, service.answer = self.answer, self.serve

    def answer(self, prompt):
        self.hold(prompt)
        if prompt.startswith("bad") and not prompt.endswith(self.fixed):
            return Reply(400, "refused")
        answer = f"{prompt[:30]} #{next(self.numbers)}"
        if prompt.startswith("fields"):
            return json.dumps({"why": answer, "topic": "any"})
        return {"think": f"<think>Hm.</think>{answer}", "only think": "<think>Hm.</think>"}.get(prompt, answer)

    def serve(self, request):
        self.hold(request.path)
        return Answer({"number": next(self.numbers)}, 400 if "bad" in request.path else 200)

    def hold_back(self, ending):
        self.held = ending
        self.holding.clear()

    def hold(self, request):
        if request.endswith(self.held):
            self.holding.set()
            self.released.wait(PATIENCE)


def fill(product, model, service):
    """Gives the runs by the names of their flows, and the `Idempotency-Key` that each path was last sent."""
    outside, runs = Outside(model, service), {}
    product.env |= environment_for(service)
    install_kinds(product)

    def keep(name, status, run):
        assert run["status"] == status, run
        runs[name] = run["id"]
        return run

    def run(name, status, rows, *options):
        return keep(name, status, product.run(FLOWS[name], {"rows": rows}, *options))

    def answer(name, status, question):
        asks = {each["question"]: each["id"] for each in product.json("resume", runs[name])["asks"]}
        return keep(name, status, product.json("answer", runs[name], "yes", "--ask", asks[question]))

    def kill(name, rows, held, once_stored=None):
        """As soon as that call has arrived, or else once the row of the item at that path is stored too."""
        outside.hold_back(held)
        process, runs[name] = product.begin(FLOWS[name], {"rows": rows})
        with process:
            assert outside.holding.wait(PATIENCE)
            if once_stored:
                row = f"run_id = '{runs[name].replace('-', '')}' AND path = '{once_stored}'"
                eventually(lambda: product.sql(f"SELECT 1 FROM runs_iteration WHERE {row}"))
            process.kill()

    for name in "child", "asking child":
        product.json("importflow", product.file(FLOWS[name]))
    runs["first sheet"] = run("sheet", "partial", SHEET)["id"]
    runs["first parent"] = run("parent", "partial", ["a", "bad once", "bad", "bad by hand"])["id"]
    outside.fixed = ("once",)
    keep("sheet", "partial", product.json("retry", runs["sheet"]))
    keep("parent", "partial", product.json("retry", runs["parent"]))
    outside.fixed = ("by hand",)
    ((child,),) = product.sql("SELECT id FROM runs_run WHERE parent_id > '' ORDER BY created_at DESC LIMIT 1")
    keep("child", "succeeded", product.json("retry", child))

    run("votes", "partial", ["a", "a", "bad"])
    run("capped", "paused", ["a", "b", "c"], "--max-tokens", 20)
    run("approve", "waiting", ["a", "b", "c"])
    run("summary", "waiting", ["a", "b"])
    answer("summary", "failed", "All good?")
    run("carried", "failed", [f"{number:02}" for number in range(40)])
    keep("carried", "failed", product.json("retry", runs["carried"]))
    run("posts", "partial", ["fine", "bad", "hold"])
    run("fan-out", "waiting", ["a", "b"])
    answer("fan-out", "waiting", "a?")
    run("again", "failed", ["a", "bad"])
    run("installed", "partial", ["one two", "bad"])
    run("thinking", "succeeded", ["think", "only think"])
    keep("batch", "waiting", product.json("batch", product.file(FLOWS["batch"]), product.file(b"word\na\nb\n", ".csv")))
    answer("batch", "waiting", "a?")
    runs["script"] = run_script(product)
    kill("killed", ["a", "b", "c"], "b2", once_stored="000001000001")
    kill("in flight", ["first", "second"], "second", once_stored="000001")
    kill("just sent", ["third", "fourth"], "fourth")
    for name, default in ("other model", "gpt-4o-mini"), ("lost model", "nowhere-named"):
        before, product.env = product.env, product.env | {"LOOPSTUDIO_MODEL": default}
        run(name, "paused", ["a", "b"], "--max-tokens", 10)
        product.env = before

    with product.serving() as server:

        def send(address, **body):
            return server.post(address, json=body).raise_for_status().json()

        asks = {each["question"]: each["id"] for each in server.run(runs["approve"])["asks"]}
        send(f"/api/asks/{asks['Send a?']}/answer/", answer="yes")
        eventually(lambda: server.run(runs["approve"])["loops"]["each"]["succeeded"])
        server.settled(runs["approve"])
        send(f"/api/runs/{runs['approve']}/pause/")
        send(f"/api/asks/{asks['Send b?']}/answer/", answer="while paused")
        keep("approve", "paused", server.run(runs["approve"]))

        editor = f"/api/flows/{server.add_flow(FLOWS['editor'])}"
        for target in {}, {"node": "say", "item": [5]}:
            keep("editor", "succeeded", server.settled(send(f"{editor}/trials/", inputs=LETTERS, **target)["id"]))
        outside.hold_back("d")
        run_all = send(f"{editor}/run-all/", inputs=LETTERS)["id"]
        assert outside.holding.wait(PATIENCE)
        send(f"/api/runs/{run_all}/pause/")
        # The run looks for requests ten times a second, and says nothing when it has seen one.
        time.sleep(2)
        outside.released.set()
        keep("editor", "paused", server.settled(run_all))
        # The studio lets go of the leases of the killed runs, which name this machine.
        eventually(lambda: not product.sql("SELECT 1 FROM runs_run WHERE lease_owner > ''"))
    return {"token": product.token, "runs": runs, "keys": keys_sent(service)}


def keys_sent(service):
    return {request.path: request.headers["Idempotency-Key"] for request in service.requests}
