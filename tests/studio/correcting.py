"""A flow that tags rows, and the requests with which a person corrects its results."""

import csv
import io

from asgiref.sync import async_to_sync

from tests.flows import each, llm, text


def labels(*allowed, **more):
    return {"type": "object", "properties": {"label": {"enum": list(allowed)}, **more}, "required": ["label"]}


def tagging(prompt="{{ item.text }}", id="tag", schema=labels("bug", "idea", "other"), **settings):  # noqa: B008
    return each(llm(id, prompt, schema=schema), text("say", f"It is {{{{ {id}.label }}}}"), collect="last", **settings)


MONDAY, TUESDAY = "2025-03-03", "04/03/2025 09:15"
ROWS = [
    {"id": 1, "text": "a", "day": MONDAY},
    {"id": 2, "text": "b", "day": MONDAY},
    {"id": 3, "text": "b", "day": MONDAY},
]
BUG, IDEA = "It is bug", "It is idea"


class Page:
    """One run, as one person's requests see it."""

    def __init__(self, client, run):
        self.client, self.address = client, f"/api/runs/{run['id']}/"

    def get(self, route, **query):
        response = self.client.get(f"{self.address}{route}/", query)
        assert response.status_code == 200, response.json()

        async def whole():
            return b"".join([piece async for piece in response.streaming_content]).decode("utf-8-sig")

        return async_to_sync(whole)() if response.streaming else response.json()

    def post(self, index, value=..., **more):
        given = {"confirm": True} if value is ... else {"value": value}
        return self.client.post(
            f"{self.address}corrections/", {"index": index, "node": "tag", "field": "label", **given, **more}
        )

    def correct(self, index, value=..., **more):
        response = self.post(index, value, **more)
        assert response.status_code == 201, response.json()
        return response.json()

    def take_back(self, correction, **query):
        seen = f"?seen={query['seen']}" if query else ""
        return self.client.delete(f"{self.address}corrections/{correction['id']}/{seen}").status_code

    def sheet(self, *columns, route="export", **query):
        rows = csv.DictReader(io.StringIO(self.get(route, **query)))
        return [tuple(row[column] for column in columns) for row in rows]

    def indexes(self, **query):
        return [row["iteration"][-1] for row in self.get("rows", **query)["results"]]

    def counts(self, *names, **query):
        return tuple(map(self.get("corrections", **query).get, names))
