import gc
import os
import shutil
import signal
from contextlib import closing
from functools import cache

import httpcore2
import pytest
from django.conf import settings as django_settings
from django.db.models.signals import post_migrate
from hypothesis import settings

from studio.cli import OBJECTS_BETWEEN_COLLECTIONS
from studio.execution.starting.run_requests import plan_of_version
from studio.home import alone_in
from tests.forking import ForkedProduct
from tests.gate import Gate
from tests.lasting.studio import LastingStudio
from tests.mail_server import MailServer
from tests.model_server import ModelServer
from tests.product import Product
from tests.servers import Postgres, Redis

# As in the product, and before the tests' own imports.
gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts a background job with SIGINT ignored, which the processes that the tests interrupt would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# `make test` runs them in a second pass, with TEST_CLUSTER=1.
collect_ignore = [] if django_settings.ON_CLUSTER else ["cluster"]

# Each of these starts a browser, or the product as processes of its own. `server` and `product` come from `prepared`.
END_TO_END_FIXTURES = {"browser", "prepared", "empty_product"}

LOG_IN = """
from django.test import Client
client = Client()
client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
print(client.session.session_key)
"""


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a test often waits for a timer or another process."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks the tests that `make check` leaves out, before `-m` selects among them."""
    for item in items:
        if END_TO_END_FIXTURES.intersection(item.fixturenames):
            item.add_marker("end_to_end")


@pytest.fixture(scope="session", autouse=True)
def without_repeated_work():
    """What a studio does once, or seldom, but this process would do for each test."""
    gc.freeze()
    # Roles decide access, so nothing reads the permissions that Django makes again after emptying the database.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    # Each event loop has model clients of its own, and each client reads all trusted certificates.
    read = httpcore2.default_ssl_context
    trusted = cache(lambda _file, **options: read(**options))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            httpcore2, "default_ssl_context", lambda **options: trusted(os.getenv("SSL_CERT_FILE"), **options)
        )
        # Asking a studio about a run fifty times a second can take more of the processor than the run does.
        patch.setattr("tests.product.LONGEST_PAUSE", 0.2)
        yield


@pytest.fixture(autouse=True)
def no_plans_of_other_tests():
    """An emptied database gives out the same version ids again."""
    plan_of_version.cache_clear()


@pytest.fixture(autouse=True)
def no_unmarked_studio(request, monkeypatch):
    """A test that started a studio without one of those fixtures would slow `make check` unnoticed."""
    if not request.node.get_closest_marker("end_to_end"):
        advice = "A test that starts a studio must use the fixture `product` or `empty_product`."
        monkeypatch.setattr(Product, "serving", lambda *_, **__: pytest.fail(advice))


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def smtp(monkeypatch):
    """A mail server that this process trusts and may reach. Other processes need its `trust` or its `environment`."""
    with MailServer() as server:
        monkeypatch.setenv("SSL_CERT_FILE", server.trust["SSL_CERT_FILE"])
        monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", f"127.0.0.1:{server.port}", prepend=",")
        yield server


@pytest.fixture
def gate(model):
    gate = Gate(model)
    yield gate
    gate.open()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def migrated(tmp_path_factory, request):
    """A home with tables and no keys, to be copied, since the migrations take seconds. On SQLite, workers share it."""
    is_shared = hasattr(request.config, "workerinput") and not django_settings.ON_CLUSTER
    product = Product(tmp_path_factory.getbasetemp().parent if is_shared else tmp_path_factory.getbasetemp())
    if django_settings.ON_CLUSTER:
        product.postgres = request.getfixturevalue("postgres")
        product.env["DATABASE_URL"] = product.postgres.new_database()
    with alone_in(product.folder):
        if not (done := product.folder / "migrated").exists():
            migrating = product.command("migrate", "--verbosity", 0, "--skip-checks")
            assert migrating.returncode == 0, migrating.stderr
            (product.home / "secret.key").unlink()
            done.touch()
    return product


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings, migrated):
    """The database of this process begins as a copy too."""
    database = django_settings.DATABASES["default"]
    if migrated.postgres:
        database["PORT"] = migrated.postgres.port
        database["TEST"]["NAME"] = migrated.postgres.new_database(migrated.env["DATABASE_URL"]).rpartition("/")[2]
    else:
        shutil.copyfile(migrated.home / "studio.sqlite3", database["TEST"]["NAME"])


@pytest.fixture(scope="session")
def django_db_keepdb():
    """It goes with its home or its server. PostgreSQL would not drop it while the studio's threads are connected."""
    return True


@pytest.fixture(scope="session")
def prepared(migrated, tmp_path_factory, request):
    """A migrated home with an administrator who is logged in, made once because that takes seconds."""
    product = ForkedProduct(tmp_path_factory.mktemp("prepared"))
    product.copy(migrated)
    if django_settings.ON_CLUSTER:
        product.redis = request.getfixturevalue("redis")
    product.add_administrator()
    product.session = product.command("shell", "--verbosity", 0, "--command", LOG_IN).stdout.strip()
    return product


@pytest.fixture
def product(tmp_path, model, prepared):
    """The commands, on a copy of that home, with `model` as the environment's connection."""
    product = ForkedProduct(tmp_path, model.url)
    product.copy(prepared)
    return product


@pytest.fixture
def empty_product(tmp_path):
    """The commands, on a home that does not exist yet."""
    return ForkedProduct(tmp_path)


@pytest.fixture(scope="session")
def lasting_studio(prepared, tmp_path_factory):
    with closing(LastingStudio(prepared, lambda: tmp_path_factory.mktemp("studio"))) as studio:
        yield studio


@pytest.fixture
def server(product, model, lasting_studio):
    """A running studio. It is the test's own only if another fixture has set the product up in some way."""
    with lasting_studio.lent_to(product, model) if product.is_untouched else product.serving() as server:
        yield server
