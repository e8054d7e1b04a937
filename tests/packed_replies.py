"""Scripts the model server for calls that hold several rows, each of which has a word such as row-7 in it."""

import json
import re

from tests.model_server import Reply

NAME = re.compile(r"row-\d+")


def names(count):
    return [f"row-{number}" for number in range(count)]


def rows_in(prompt):
    """Each row's name by its id, or None for a row's own call."""
    if not prompt.startswith('{"rows":'):
        return None
    return {row["id"]: NAME.search(json.dumps(row))[0] for row in json.loads(prompt)["rows"]}


def asked(server):
    """The names in each request, of which one that a row had to itself gives just the name."""
    alone = (NAME.search(prompt) if (rows := rows_in(prompt)) is None else rows for prompt in server.prompts)
    return [list(each.values()) if isinstance(each, dict) else each and each[0] for each in alone]


def sizes(server):
    return sorted((len(each) for each in asked(server) if isinstance(each, list)), reverse=True)


def together(answer=lambda name: f"re: {name}", change=lambda entries, names: entries):
    """It answers in reverse order. `change` gives other entries in their place, or the whole Reply."""

    def script(prompt):
        rows = rows_in(prompt)
        if rows is None:
            value = answer(found[0]) if (found := NAME.search(prompt)) else "OK"
            return value if isinstance(value, str | Reply) else json.dumps(value)
        entries = change([{"id": id, "answer": answer(name)} for id, name in rows.items()], list(rows.values()))
        return entries if isinstance(entries, Reply) else json.dumps({"answers": entries[::-1]})

    return script
