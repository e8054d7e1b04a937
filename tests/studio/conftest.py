import threading

import pytest
from rest_framework.test import APIClient

from studio.workspaces.models import Membership, Workspace
from tests.product import PATIENCE, eventually


class Gate:
    """Holds back the model's answers to prompts that say "hold", until it is opened."""

    def __init__(self, model):
        self.opened, self.held, self._answer = threading.Event(), [], model.answer
        model.answer = self._hold

    def _hold(self, prompt):
        if "hold" in prompt and not self.opened.is_set():
            self.held.append(prompt)
            self.opened.wait(PATIENCE)
        return self._answer(prompt)

    def wait_for(self, calls):
        eventually(lambda: len(self.held) >= calls)

    def open(self):
        self.opened.set()


@pytest.fixture
def gate(model):
    gate = Gate(model)
    yield gate
    gate.open()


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
