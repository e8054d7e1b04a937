from contextlib import ExitStack

import pytest

from tests.cluster.machines import Machines


@pytest.fixture
def machines(product, model):
    with ExitStack() as running:
        yield Machines(product, model, running)
