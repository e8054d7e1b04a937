"""Kills runs at random moments, resumes them, and compares them with runs that nobody disturbed.

python -m tests.soak [--kills 200] [--seed 1]
"""

import argparse
import json
import random
import signal
import tempfile
import threading
import time
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tests.batch_server import BatchServer
from tests.flows import assign, each, flow, llm, loop, output, subflow, text
from tests.model_server import ModelServer, Reply
from tests.product import PATIENCE, Product, eventually


@dataclass(frozen=True)
class Case:
    document: dict
    rows: list
    most_in_flight: int
    child: dict | None = None


# No two calls of a flow have the same prompt, so a prompt that arrives again is a repeat.
CASES = {
    "sequential": Case(
        each(
            llm("first", "first {{ item }} after {{ total | default(0) }}"),
            assign("add", total="{{ (total | default(0)) + (first | length) }}"),
            llm("second", "second {{ item }} {{ first }}", output_file="{{ item }}.txt"),
            on_error="continue",
            then=[llm("summary", "sum {{ total }} of {{ each | length }}"), output(["{{ summary }}", "{{ each }}"])],
        ),
        list(range(40)),
        1,
    ),
    "parallel": Case(
        each(
            llm("left", "left {{ item }}", output_variable="latest"),
            llm("right", "right {{ item }}"),
            text("join", "{{ left }}+{{ right }}"),
            edges=["each:body -> left", "each:body -> right", "left -> join", "right -> join", "join -> each"],
            on_error="continue",
            concurrency=6,
        ),
        list(range(120)),
        12,
    ),
    "nested": Case(
        each(
            loop("parts", 4, llm("part", "part {{ loop_index }} of {{ item }}"), concurrency=2, on_error="continue"),
            llm("whole", "whole {{ item }} {{ parts }}"),
            on_error="continue",
            concurrency=3,
        ),
        list(range(30)),
        6,
    ),
    "children": Case(
        each(subflow("call", "Child", n="{{ item }}"), on_error="continue", concurrency=3),
        list(range(20)),
        3,
        flow(llm("one", "one {{ n }}"), llm("two", "two {{ n }} {{ one }}"), inputs={"n": "number"}, name="Child"),
    ),
}


ALL_SAVINGS = each(
    llm("sort", "sort {{ item }}", tier="batch", share_identical=True, rows_per_call=4),
    llm("check", "check {{ item }} at {{ loop_index }}: {{ sort }}", tier="batch"),
    llm("word", "word {{ sort }}", tier="flex", share_identical=True, rows_per_call=3),
    on_error="continue",
    concurrency=3,
)
ROWS_WITH_EQUALS = [f"row-{number % 40}" for number in range(120)]


class Soak:
    def __init__(self, product, model, seed):
        self.product, self.model, self.random = product, model, random.Random(seed)
        self.kills = self.runs = self.calls = self.repeats = 0
        self.alarm, self.alarm_at = threading.Event(), None
        model.answer = self.answer

    def answer(self, prompt):
        if self.alarm_at is not None and len(self.model.prompts) >= self.alarm_at:
            self.alarm.set()
        digest = zlib.crc32(prompt.encode())
        time.sleep(digest % 7 / 1000)
        return Reply(400, "refused") if digest % 13 == 0 and not prompt.startswith("sum") else f"answer {digest}"

    def check(self, case, kills):
        """Runs the case again and again until it has been killed that often."""
        if case.child:
            self.product.json("importflow", self.product.file(case.child))
        self.model.prompts.clear()
        expected = self.result(self.product.run(case.document, {"rows": case.rows}))
        needed = Counter(self.model.prompts)
        assert max(needed.values()) == 1
        goal = self.kills + kills
        while self.kills < goal:
            self.model.prompts.clear()
            run, lives = self.disturbed_run(case, len(needed), goal)
            assert self.result(run) == expected, "the result differs from that of an undisturbed run"
            assert set(self.model.prompts) == set(needed), "a call was lost, or one was made up"
            for number, life in enumerate(lives):
                repeated = set(life) & {prompt for later in lives[number + 1 :] for prompt in later}
                assert len(life) == len(set(life)), "one process made the same call twice"
                assert len(repeated) <= case.most_in_flight, f"one kill cost {len(repeated)} calls"
            self.runs, self.calls = self.runs + 1, self.calls + len(needed)
            self.repeats += len(self.model.prompts) - len(needed)

    def disturbed_run(self, case, calls, goal):
        """The run at its end, and the prompts that each of its processes sent."""
        run_id, lives, sent = None, [], []
        self.model.screen = lambda path, headers, body: sent.append((headers["authorization"], body))
        while True:
            # Each process has another key, which tells whose a call was even if it arrives after the kill.
            lives.append(f"life-{len(lives)}")
            self.product.env["OPENAI_API_KEY"] = lives[-1]
            self.alarm.clear()
            self.alarm_at = len(self.model.prompts) + self.random.randint(1, calls // 5)
            if run_id:
                process = self.product.start("resume", run_id, "--json")
            else:
                process, run_id = self.product.begin(case.document, {"rows": case.rows})
            with process:
                if self.kills < goal:
                    threading.Thread(target=self.kill, args=(process, self.moment())).start()
                out, err = process.communicate(timeout=PATIENCE)
            self.alarm.set()
            assert "Traceback" not in err, err
            if process.returncode != -signal.SIGKILL:
                break
            self.kills += 1
        prompts = [(key.split()[-1], body["messages"][-1]["content"]) for key, body in sent if "messages" in body]
        return json.loads(out), [[prompt for key, prompt in prompts if key == life] for life in lives]

    def moment(self):
        """Mostly a few milliseconds after some call; else while it starts, takes the lease or restores its rows."""
        return (
            (PATIENCE, self.random.uniform(0, 0.02)) if self.random.random() < 0.75 else (self.random.uniform(0, 2), 0)
        )

    def kill(self, process, moment):
        at_the_latest, delay = moment
        self.alarm.wait(at_the_latest)
        time.sleep(delay)
        process.kill()

    def result(self, run):
        assert run["status"] == "partial", run
        rows = [self.product.command("export", run["id"], "--loop", loop).stdout for loop in run["loops"]]
        return run["output"], run["variables"], run["loops"], run["files"], rows


class SavingsSoak(Soak):
    """For a flow with every saving. What goes through the provider's batches is never paid for twice, at any kill."""

    def __init__(self, product, model, seed):
        super().__init__(product, model, seed)
        model.auto_finish, model.screen = True, self.count_request

    def count_request(self, path, headers, body):
        if self.alarm_at is not None and len(self.model.headers) >= self.alarm_at:
            self.alarm.set()

    def answer(self, prompt):
        """Some rows are left out of every shared reply, and refused when they come alone."""
        answers = {}
        for key, row in rows_in(prompt).items():
            if (digest := zlib.crc32(row.encode())) % 13:
                answers[key] = f"answer {digest}"
        if prompt.startswith("{"):
            return json.dumps({"answers": [{"id": key, "answer": answer} for key, answer in answers.items()]})
        return answers.get(None) or Reply(400, "refused")

    def check(self, kills):
        expected, needed = self.run_until(self.kills)
        goal = self.kills + kills
        while self.kills < goal:
            result, paid = self.run_until(goal)
            assert result == expected, "the result differs from that of an undisturbed run"
            self.runs, self.calls = self.runs + 1, self.calls + needed.total()
            assert paid == needed, f"the provider's batches were paid {paid - needed} more, and {needed - paid} less"

    def run_until(self, goal):
        """The result of one run, and how often each row was in a line that was paid for."""
        model, run_id, run = self.model, None, None
        model.billed.clear()
        model.prompts.clear()
        while not run or run["status"] == "waiting":
            self.alarm.clear()
            self.alarm_at = len(model.headers) + self.random.randint(1, 8)
            if run_id:
                process = self.product.start("resume", run_id, "--json")
            else:
                process, run_id = self.product.begin(ALL_SAVINGS, {"rows": ROWS_WITH_EQUALS})
            with process:
                if self.kills < goal:
                    moment = PATIENCE, self.random.choice([0.003, 0.03, 0.5]) * self.random.random()
                    threading.Thread(target=self.kill, args=(process, moment)).start()
                out, err = process.communicate(timeout=PATIENCE)
            self.alarm.set()
            assert "Traceback" not in err, err
            was_killed = process.returncode == -signal.SIGKILL
            self.kills, run = self.kills + was_killed, None if was_killed else json.loads(out)
        # A command deletes a batch's files only when that is due, which is a second after it was killed.
        eventually(lambda: not model.files or not self.product.json("resume", run_id))
        [[counted]] = self.product.sql(f"SELECT sum(prompt_tokens) FROM runs_batchline WHERE {of_run(run_id)}")
        uncounted = 10 * (len(model.billed) + len(model.prompts)) - run["usage"]["prompt_tokens"]
        assert counted == 10 * len(model.billed) and 0 <= uncounted <= 10 * len(model.prompts), "a line was miscounted"
        return self.result(run), Counter(row for prompt in model.billed for row in rows_in(prompt).values())


def rows_in(prompt):
    """What is asked of each row, by its id."""
    if not prompt.startswith("{"):
        return {None: prompt.partition(" ")[2]}
    return {row.pop("id"): next(iter(row.values())) for row in json.loads(prompt)["rows"]}


def of_run(run_id):
    return f"batch_id IN (SELECT id FROM runs_providerbatch WHERE run_id = '{run_id.replace('-', '')}')"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ModelServer() as model:
        for number, (name, case) in enumerate(CASES.items()):
            soak = Soak(Product(Path(folder), model.url), model, f"{options.seed} {name}")
            soak.check(case, len(range(number, options.kills, len(CASES))))
            print(
                f"{name}: {soak.kills} kills in {soak.runs} runs, all with the undisturbed result; "
                f"{soak.repeats} of {soak.calls} calls repeated, at most {case.most_in_flight} allowed for each kill",
                flush=True,
            )
    with tempfile.TemporaryDirectory() as folder, BatchServer() as model:
        savings = SavingsSoak(Product(Path(folder), model.url), model, f"{options.seed} savings")
        savings.check(options.kills // len(CASES))
        print(
            f"all savings: {savings.kills} kills in {savings.runs} runs, all with the undisturbed result; "
            f"none of {savings.calls} rows in provider batches paid for twice"
        )


if __name__ == "__main__":
    main()
