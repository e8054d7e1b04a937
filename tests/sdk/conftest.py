import os
import sys
from pathlib import Path

import pytest

from tests.product import Product
from tests.studio.conftest import commands, editor, member  # noqa: F401 (fixtures)


@pytest.fixture(autouse=True)
def workplace(model, tmp_path, monkeypatch):
    """An empty working directory, `model` as the environment's connection, and no waiting between attempts."""
    for name, value in {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "key", "LOOPSTUDIO_MODEL": "test"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0)
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def python(tmp_path, model):
    """Python as a process of its own, with a home that does not exist yet."""
    python = Product(tmp_path, model.url, program=[sys.executable])
    python.env["PYTHONPATH"] = os.fspath(Path(__file__).parents[2])
    return python
