from contextlib import ExitStack

import pytest

from tests.cluster.machines import Machines
from tests.studio.conftest import commands, member  # noqa: F401


@pytest.fixture
def machines(product, model):
    with ExitStack() as running:
        yield Machines(product, model, running)
