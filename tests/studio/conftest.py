import json

import pytest
from django.core.management import call_command
from rest_framework.test import APIClient

from studio.workspaces.models import Membership, Workspace
from tests.product import Product


@pytest.fixture
def member(db, django_user_model):
    """Makes a client, in this process, for a new member of a workspace."""

    def member(role, workspace=None):
        user = django_user_model.objects.create_user(f"user{django_user_model.objects.count()}")
        Membership.objects.create(workspace=workspace or Workspace.default(), user=user, role=role)
        client = APIClient()
        client.default_format = "json"
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return member


@pytest.fixture
def editor(member):
    return member("editor")


@pytest.fixture
def commands(transactional_db, model, tmp_path, capfd, monkeypatch):
    """The commands on the real database, but in this process, which is many times quicker than starting one."""
    for name, value in {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "key", "LOOPSTUDIO_MODEL": "test"}.items():
        monkeypatch.setenv(name, value)

    class InProcess(Product):
        def json(self, *arguments):
            try:
                call_command(*map(str, arguments), "--json")
                self.exit_status = 0
            except SystemExit as ending:
                self.exit_status = ending.code
            return json.loads(capfd.readouterr().out)

        def answer(self, run, value, question=None):
            ask = next(ask for ask in run["asks"] if question in (None, ask["question"]))
            return self.json("answer", run["id"], value, "--ask", ask["id"])

        def publish(self, name, document):
            assert self.json("importflow", self.file(document | {"name": name}))["version"]

        def retry(self, run, document=None, inputs=None, *more):
            edits = [*(["--flow", self.file(document)] if document else []), "--inputs", self.file(inputs or {})]
            return self.json("retry", run["id"], *edits, *more)

    return InProcess(tmp_path)


@pytest.fixture
def mailer(commands, smtp, monkeypatch):
    """The commands, with a mail connection, and without the pauses between attempts."""
    monkeypatch.setattr("runtime.engine.policies.backoff", lambda failures: 0)
    monkeypatch.setattr("runtime.network.pace.FIRST_HOLD", 0)
    smtp.store()
    return commands
