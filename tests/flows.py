"""Builds flow documents in a few words.

    flow(loop("each", "{{ rows }}", text("say", "{{ item }}")), inputs={"rows": "list"})

Steps are wired one after the other, unless `edges` lists them as "from -> to" or "from:port -> to".
"""

from itertools import pairwise

from graph.kinds import Policies


def step(kind, id, **settings):
    policies = {name: settings.pop(name) for name in Policies.model_fields if name in settings}
    return {"id": id, "kind": kind, "config": settings, **policies}


def text(id, template, **settings):
    return step("template", id, text=template, **settings)


def llm(id, prompt, **settings):
    return step("llm", id, prompt=prompt, **settings)


def ask(id, question, **settings):
    return step("ask", id, question=question, **settings)


def subflow(id, name, *, wait=True, policies=None, **inputs):
    return step("subflow", id, flow=name, inputs=inputs, wait=wait, **policies or {})


def checkpoint(id):
    return step("checkpoint", id)


def assign(id, **values):
    return step("set", id, values=values)


def branch(id, condition):
    return step("branch", id, **{"if": condition})


def switch(id, value, *cases):
    return step("switch", id, value=value, cases=list(cases))


def output(value, id="result"):
    return step("output", id, value=value)


def loop(id, source, *body, edges=None, **settings):
    """Count mode for a number, otherwise Linked."""
    settings |= {"mode": "count", "count": source} if type(source) is int else {"mode": "linked", "items": source}
    if edges is None:
        edges = [f"{id}:body -> {body[0]['id']}", *_in_a_row([*body, {"id": id}])] if body else []
    return step("loop", id, **settings) | {"members": body, "edges": edges}


def flow(*steps, inputs=None, edges=None, name="Test flow"):
    declared = {key: {"type": spec} if type(spec) is str else spec for key, spec in (inputs or {}).items()}
    steps = [step("start", "start", inputs=declared), *steps]
    document = {"format": 1, "name": name, "nodes": [], "edges": []}
    _add(document, steps, _in_a_row(steps) if edges is None else edges, {})
    return document


def each(*body, then=(), **settings):
    """A flow of one loop, "each", over the input "rows"."""
    return flow(loop("each", "{{ rows }}", *body, **settings), *then, inputs={"rows": "any"})


def _in_a_row(steps):
    return [f"{a['id']}{':after' if a['kind'] == 'loop' else ''} -> {b['id']}" for a, b in pairwise(steps)]


def _add(document, steps, edges, place):
    for edge in edges:
        exit, target = edge.split(" -> ")
        source, *port = exit.split(":")
        document["edges"].append({"from": source, "to": target} | ({"port": port[0]} if port else {}))
    for node in steps:
        document["nodes"].append({key: node[key] for key in node if key not in ("members", "edges")} | place)
        _add(document, node.get("members", ()), node.get("edges", ()), {"parent": node["id"]})
