import shutil

import pytest
from hypothesis import settings

from tests.model_server import ModelServer
from tests.product import Product

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """A migrated home with an administrator, made once because that takes seconds."""
    product = Product(tmp_path_factory.mktemp("prepared"))
    product.add_administrator()
    return product


@pytest.fixture
def product(tmp_path, model, prepared):
    """The commands, on a copy of that home, with `model` as the environment's connection."""
    product = Product(tmp_path, model.url)
    shutil.copytree(prepared.home, product.home)
    product.token = prepared.token
    return product


@pytest.fixture
def server(product):
    with product.serving() as server:
        yield server
