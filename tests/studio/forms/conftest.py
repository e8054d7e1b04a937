import csv
import io

import pytest
from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile

from runtime.network.clients import close_clients
from runtime.usage import Caps
from studio.execution import lifecycle
from studio.execution.executor import Executor


async def _advance(lease):
    await Executor(lease).advance()
    await close_clients()


async def _joined(response):
    return b"".join([piece async for piece in response.streaming_content])


def upload(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


class Form:
    """A published flow with a form, and a runner who fills it in. Runs are executed in this process, when told to."""

    def __init__(self, editor, runner, document, attached=None, **settings):
        """In place of a document, it takes the name of an example."""
        self.editor, self.runner = editor, runner
        if isinstance(document, str):
            opened = editor.post(f"/api/examples/{document}/open/", {})
        else:
            opened = editor.post("/api/flows/", {"document": document})
        self.flow = f"/api/flows/{opened.json()['id']}/"
        for input, content in (attached or {}).items():
            editor.put(f"{self.flow}attachments/{input}/", {"file": upload("author.csv", content)}, format="multipart")
        published = editor.post(f"{self.flow}publish/")
        assert published.status_code < 300, published.text
        made = editor.post(f"{self.flow}triggers/", {"kind": "form", **settings})
        assert made.status_code == 201, made.text
        self.address, self.trigger = (f"/api/{noun}/{made.json()['id']}/" for noun in ("forms", "triggers"))

    def edit(self, document):
        revision = self.editor.get(self.flow).json()["revision"]
        assert self.editor.put(self.flow, {"document": document, "revision": revision}).status_code == 200

    def page(self):
        return self.runner.get(self.address).json()

    def send(self, content, name="mine.csv", **options):
        return self.runner.post(f"{self.address}files/", {"file": upload(name, content), **options}, format="multipart")

    def entries(self, content, name="mine.csv", columns=None, **inputs):
        sent = self.send(content, name)
        assert sent.status_code == 200, sent.text
        return {"inputs": inputs, "files": {"rows": {"key": sent.json()["key"], "columns": columns or {}}}}

    def check(self, entries):
        return self.runner.post(f"{self.address}check/", entries).json()

    def start(self, entries, key=None):
        return self.runner.post(f"{self.address}runs/", entries, headers={"Idempotency-Key": key} if key else {})

    def finish(self):
        """Executes the flow's latest run."""
        flow = self.flow.split("/")[-2]
        runs = self.editor.get("/api/runs/", {"flow": flow}).json()["results"]
        async_to_sync(_advance)(lifecycle.claim_here(runs[0]["id"], Caps()))

    def run(self, entries):
        started = self.start(entries)
        assert started.status_code == 202, started.text
        self.finish()
        return self.shown(started.json())

    def shown(self, run):
        return self.runner.get(f"{self.address}runs/{run['id']}/").json()

    def act(self, run, action):
        return self.runner.post(f"{self.address}runs/{run['id']}/{action}/")

    def download(self, run, **query):
        response = self.runner.get(f"{self.address}runs/{run['id']}/download/", query)
        assert response.status_code == 200, response.text
        self.file_name = response.headers["Content-Disposition"]
        return async_to_sync(_joined)(response)

    def sheet(self, run, **query):
        return list(csv.reader(io.StringIO(self.download(run, format="csv", **query).decode("utf-8-sig"))))


@pytest.fixture
def form_of(commands, editor, member):
    runner = member("runner")
    return lambda document, **settings: Form(editor, runner, document, **settings)
