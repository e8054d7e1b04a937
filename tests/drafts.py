"""A flow as the editor holds it: saved, tried and previewed through the routes that the editor uses."""

from copy import deepcopy


class Draft:
    def __init__(self, server, document, inputs=None):
        self.server, self.document, self.inputs, self.revision = server, deepcopy(document), inputs or {}, 1
        self.url = f"/api/flows/{server.add_flow(document)}/"

    def post(self, route, **body):
        return self.server.post(self.url + route, json={"inputs": self.inputs, **body})

    def edit(self, node, **settings):
        next(each for each in self.document["nodes"] if each["id"] == node)["config"].update(settings)
        saved = self.server.put(self.url, json={"document": self.document, "revision": self.revision})
        self.revision = saved.raise_for_status().json()["revision"]

    def _settled(self, route, **body):
        started = self.post(route, **body)
        assert started.status_code == 202, started.text
        return self.server.settled(started.json()["id"])

    def try_items(self):
        return self._settled("trials/")

    def try_step(self, node, item, **options):
        return self._settled("trials/", node=node, item=item, **options)

    def run_all(self, **options):
        return self._settled("run-all/", **options)

    def state(self):
        return self.server.get(f"{self.url}trials/").raise_for_status().json()

    def preview(self, node, item):
        return self.post("preview/", document=self.document, node=node, item=item).raise_for_status().json()

    def names(self, node, item):
        scope = self.post("scope/", document=self.document, node=node, item=item).raise_for_status().json()
        return {name["expression"]: name for name in scope["names"]}
