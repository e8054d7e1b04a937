"""Each limit of size in docs/limits.md, tried on a running studio: at the limit, one past it, and far past it.

The first must work, and the others must be refused in words that name the limit. The figure is the slower refusal.
Each of the studio's processes may take 3 GB, and a request 180 seconds.
"""

import gzip
import io
import json
import resource
import time
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from xlsxwriter import Workbook

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product
from tests.flows import each, flow, loop, output, step, subflow, text
from tests.web_service import Answer, WebService

MB, MOST_MEMORY, MOST_SECONDS, SLOWEST_REFUSAL = 2**20, 3 * 2**30, 180, 30
JSON = {"Content-Type": "application/json"}


class Limit(NamedTuple):
    name: str
    most: int
    far: int
    words: str
    attempt: Callable
    """Given the studio and a size, gives the refusal or None."""
    slack: int = 0
    """What surrounds the thing that is sized, and counts too."""


def refusal(response):
    assert response.status_code < 500, response.text
    return None if response.is_success else response.json()["error"]


def stored(studio, document):
    response = studio.post("/api/flows/", json={"document": document})
    return refusal(response) or refusal(studio.post(f"/api/flows/{response.json()['id']}/publish/"))


def ran(studio, document, inputs="{}", **options):
    """`inputs` is JSON text, which may be nested more deeply than Python would write it."""
    address = f"/api/flows/{studio.add_flow(document)}/runs/"
    response = studio.post(address, content=json.dumps({"inputs": 0, **options}).replace("0", inputs, 1), headers=JSON)
    return refusal(response) or studio.settled(response.json()["id"])["error"]


def read(studio, content, name="rows.csv", copies=1):
    return refusal(studio.post("/api/files/preview/", files=[("file", (name, content))] * copies))


def nodes(studio, count):
    return stored(studio, flow(*(text(f"n{number}", "") for number in range(count - 1))))


def edges(studio, count):
    steps = [text(f"n{number}", "") for number in range(1000)]
    pairs = (f"n{a} -> n{b}" for a in range(len(steps)) for b in range(a + 1, len(steps)))
    return stored(studio, flow(*steps, edges=["start -> n0", *(next(pairs) for _ in range(count - 1))]))


def nested_loops(studio, depth):
    return ran(studio, flow(reduce(lambda body, level: loop(f"l{level}", 1, body), range(depth), text("say", "a"))))


def nested_children(studio, depth):
    for level in range(depth):
        stored(studio, flow(subflow("call", f"{depth}/{level - 1}") if level else output(1), name=f"{depth}/{level}"))
    return ran(studio, flow(subflow("call", f"{depth}/{depth - 1}")))


def python(studio, result, padding=0):
    return ran(studio, flow(step("code", "work", source=f"def main():\n return {result}\n".ljust(padding, "#"))))


def unpacking_reply(studio, size):
    body = gzip.compress(b"a" * size, 1)
    studio.service.answer = lambda request: Answer(body, headers={"Content-Encoding": "gzip"})
    return ran(studio, flow(step("http", "get", url=studio.service.url), output(1)))


def sparse_sheet(studio, cells):
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [f"c{number}" for number in range(10_000)])
        sheet.write(-(-cells // 10_000) - 1, 9_999, "last")
    return read(studio, file.getvalue(), "rows.xlsx")


def hook_body(studio, size):
    address = f"/api/flows/{studio.add_flow(flow(output(1), inputs={'note': 'text'}))}"
    studio.post(f"{address}/publish/").raise_for_status()
    hook = studio.post(f"{address}/triggers/", json={"kind": "webhook"}).json()["url"]
    return refusal(studio.post(hook, json={"note": "a" * size}))


def counted(studio, count=1, **settings):
    return ran(studio, flow(loop("each", count, text("say", "a"), **settings), output(1)), trial=1)


def value(studio, expression):
    return ran(studio, flow(text("say", f"{{{{ {expression} }}}}"), output(1)))


def nested_input(studio, depth):
    return ran(studio, each(text("say", "a")), f'{{"rows": {"[" * depth}{"]" * depth}}}')


LIMITS = (
    Limit("Nodes", 5_000, 50_000, "5000", nodes),
    Limit("Edges", 20_000, 100_000, "20000", edges),
    Limit("A document", 5_000_000, 90 * MB, "5 MB", lambda s, n: stored(s, flow(text("say", "a" * n))), 500),
    Limit("Nested loops", 8, 500, "8", nested_loops),
    Limit("Nested child runs", 8, 30, "8", nested_children),
    Limit("A value's nesting", 100, 10**6, "100", nested_input, 2),
    Limit("Iterations", 10**6, 10**15, "1000000", lambda s, n: counted(s, n, max_iterations=10**6)),
    Limit("Items at once", 1_000, 10**9, "1000", lambda s, n: counted(s, concurrency=n)),
    Limit("Retries", 100, 10**9, "100", lambda s, n: counted(s, max_retries=n)),
    Limit("An expression's nesting", 50, 10**5, "50", lambda s, n: value(s, "(" * n + "1" + ")" * n), 1),
    Limit("What an expression builds", 16 * MB, 2**40, "16 MB", lambda s, n: value(s, f"('a' * {n}) | length"), 2),
    Limit("A number's digits", 4_300, 10**9, "4300", lambda s, n: value(s, f"10 ** {n - 1} > 0")),
    Limit("Python source", 200_000, 4 * MB, "200000", lambda s, n: python(s, 1, n)),
    Limit("Python's result", 16 * MB, 100 * MB, "16 MB", lambda s, n: python(s, f"'a' * {n}"), 2),
    Limit("Python's memory", 256 * MB, 2**40, "256 MB", lambda s, n: python(s, f"len('a' * {n})"), 16 * MB),
    Limit("An HTTP reply", 20 * MB, 2**30, "20 MB", unpacking_reply),
    Limit("A file", 100 * MB, 500 * MB, "100 MB", lambda s, n: read(s, (b"a" * 999 + b"\n") * (n // 1000)), 1000),
    Limit("Rows", 10**6, 4 * 10**7, "1000000", lambda s, n: read(s, b"n\n" + b"1\n" * n)),
    Limit("Columns", 16_384, 10**7, "16384", lambda s, n: read(s, (b"a," * (n - 1) + b"a\n") * 2)),
    Limit("Cells", 25_000_000, 10**10, "25000000", sparse_sheet),
    Limit("Files in a request", 5_000, 20_000, "5000", lambda s, n: read(s, b"a", "note.txt", n)),
    Limit("A webhook's body", 5 * MB, 500 * MB, "5 MB", hook_body, 20),
)


def try_out(studio, limit):
    assert (error := limit.attempt(studio, limit.most - limit.slack)) is None, (limit.name, error)
    slowest = 0
    for size in limit.most + limit.slack + 1, limit.far:
        began, error = time.perf_counter(), limit.attempt(studio, size)
        assert error and limit.words in error.replace(",", ""), (limit.name, size, error)
        slowest = max(slowest, time.perf_counter() - began)
    figure(f"{limit.name}, with {limit.far:,}", slowest, "s", most=SLOWEST_REFUSAL)


def main():
    with WebService() as service, new_product() as product:
        product.env["LOOPSTUDIO_HTTP_ALLOW"] = "127.0.0.1"
        with product.serving() as studio:
            for process in studio.process, studio.runner:
                resource.prlimit(process.pid, resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
            studio.service, studio.timeout = service, MOST_SECONDS
            for limit in LIMITS:
                try_out(studio, limit)
