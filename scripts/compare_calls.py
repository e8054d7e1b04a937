"""Classifies 30 made-up reviews with the environment's model, first one to a call and then five, and compares."""

import asyncio
import random
from time import monotonic
from typing import Any

from graph.validator import compile_plan
from runtime.catalogue import catalogue
from runtime.connections import Models, environment_connection
from runtime.engine.run import Engine
from runtime.memory import MemoryJournal
from runtime.network.clients import close_clients
from runtime.services import Services

THINGS = ("kettle", "jacket", "novel", "lamp", "hotel")
SENTENCES = {
    "positive": ("I love this {}, it is wonderful.", "An excellent {}. Highly recommended!", "Best {} ever, so happy."),
    "negative": ("I hate this {}, it is awful.", "A terrible {}. Waste of money!", "Worst {} ever, so disappointed."),
}
PROMPT = "Is this review positive or negative?\n\nReview: {{ item.review }}"
SCHEMA = {"type": "object", "properties": {"sentiment": {"enum": list(SENTENCES)}}, "required": ["sentiment"]}


def document(rows_per_call: int) -> dict[str, Any]:
    loop = {"mode": "linked", "items": "{{ rows }}", "concurrency": 2, "on_error": "continue"}
    ask = {"prompt": PROMPT, "schema": SCHEMA, "temperature": 0, "max_tokens": 30, "rows_per_call": rows_per_call}
    nodes = [
        {"id": "start", "kind": "start", "config": {"inputs": {"rows": {"type": "list"}}}},
        {"id": "each", "kind": "loop", "config": loop},
        {"id": "ask", "kind": "llm", "config": ask, "parent": "each"},
    ]
    edges = [
        {"from": "start", "to": "each"},
        {"from": "each", "port": "body", "to": "ask"},
        {"from": "ask", "to": "each"},
    ]
    return {"format": 1, "name": "Reviews", "nodes": nodes, "edges": edges}


async def compare() -> None:
    rows = [
        {"review": sentence.format(thing), "label": label}
        for label, sentences in SENTENCES.items()
        for sentence in sentences
        for thing in THINGS
    ]
    random.Random(0).shuffle(rows)
    alone: list[Any] = []
    for size in (1, 5):
        journal, began = MemoryJournal(), monotonic()
        engine = Engine(compile_plan(document(size), catalogue()), journal, Services(Models(environment_connection())))
        if reason := (await engine.run({"rows": rows})).reason:
            raise SystemExit(reason)
        steps = [record.steps[0] async for record in journal.iterations("each", ())]
        answers = [step.output and step.output["sentiment"] for step in steps]
        alone, usage = alone or answers, engine.control.usage
        figures = {
            "done": sum(map(bool, answers)),
            "right": sum(answer == row["label"] for answer, row in zip(answers, rows, strict=True)),
            "as alone": sum(answer == other for answer, other in zip(answers, alone, strict=True)),
            "asked again": sum(len(step.attempts) > 1 for step in steps),
            "ended alone": sum(not step.attempts[-1].rows_in_call for step in steps),
            "prompt tokens": usage.prompt_tokens,
            "completion tokens": usage.completion_tokens,
            "seconds": round(monotonic() - began),
        }
        print(f"{size} to a call: " + ", ".join(f"{name} {figure}" for name, figure in figures.items()))
    await close_clients()


if __name__ == "__main__":
    asyncio.run(compare())
