"""The tokens sent to classify banking77's test set, in single calls and 20 rows to a call.

BANKING77 names a folder with test.csv and categories.json, from banking_data in PolyAI's task-specific-datasets.
The prompt lists the 77 categories, and the answer's schema has them as its choices. The model server gives each row its
label, and counts the messages of every request, which hold the schema in words. It does so by OpenAI's o200k_base
if the package bpe-openai is installed, and otherwise takes a token for each four bytes.

The estimate is the editor's, after a trial of three single calls.
"""

import csv
import json
import os
from pathlib import Path

from tests.benchmarks.figures import figure, missed
from tests.benchmarks.measuring import new_product, run_command
from tests.classifier import answering
from tests.drafts import Draft
from tests.flows import each, llm
from tests.model_server import ModelServer, Reply

SIZES = {1: "single calls", 20: "20 rows to a call"}
ASKED = "\n\nMessage: "


def classifying(topics, size=None):
    schema = {"type": "object", "properties": {"topic": {"enum": topics}}, "required": ["topic"]}
    prompt = f"Pick the topic of a bank customer's message, one of: {', '.join(topics)}.{ASKED}{{{{ item.text }}}}"
    return each(llm("ask", prompt, schema=schema, rows_per_call=size), concurrency=8, max_iterations=10_000)


def counter():
    try:
        import bpe_openai
    except ImportError:
        return "four bytes each", lambda text: len(text.encode()) // 4
    encoding = bpe_openai.get_encoding("o200k_base")
    return "o200k_base", lambda text: len(encoding.encode(text))


class CountingServer(ModelServer):
    def __init__(self, count):
        super().__init__()
        self.count = count

    def _chat(self, request):
        texts = [message["content"] for message in request["messages"]]
        text = super()._chat(request).text
        return Reply(
            text=text, usage={"prompt_tokens": sum(map(self.count, texts)), "completion_tokens": self.count(text)}
        )


def main():
    if not (folder := os.environ.get("BANKING77")):
        return missed.append("BANKING77 must name the folder with banking77's test.csv and categories.json")
    with Path(folder, "test.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    topics = json.loads(Path(folder, "categories.json").read_text())
    labels, (method, count) = {row["text"]: row["category"] for row in rows}, counter()
    runs, estimates = [], []
    with CountingServer(count) as model, new_product(model) as product, product.serving() as server:
        model.answer = answering(lambda text: {"topic": labels[text.rpartition(ASKED)[2]]})
        draft = Draft(server, classifying(topics), {"rows": rows})
        assert (trial := draft.try_items())["status"] == "succeeded", trial["error"]
        for size, name in SIZES.items():
            draft.edit("ask", rows_per_call=size)
            estimates.append(draft.state()["projection"]["tokens"])
            model.requests.clear()
            run, _ = run_command(product, classifying(topics, size) | {"name": name}, {"rows": rows})
            assert run["output"] == [{"topic": labels[row["text"]]} for row in rows]
            runs.append(run["usage"])
            figure(f"Requests, {name}", len(model.requests))
            figure(f"Tokens sent, {name} ({method})", run["usage"]["prompt_tokens"])
            figure(f"Tokens of the answers, {name}", run["usage"]["completion_tokens"])
    single, shared = runs
    figure("Tokens sent, against single calls", shared["prompt_tokens"] / single["prompt_tokens"], "times", most=0.1)
    for name, estimate, usage in zip(SIZES.values(), estimates, runs, strict=True):
        figure(
            f"The estimate against all tokens, {name}", estimate / usage["total_tokens"], "times", least=0.85, most=1.15
        )
