"""A process that is set up wrongly says so, and never repeats a password."""

import pytest

from graph.problems import Refusal
from studio.cluster.addresses import postgresql_at, redis_at
from tests.servers import free_port


@pytest.mark.parametrize(
    "url", ["mysql://ann:hush@db/studio", "postgresql://ann:hush/hush@db/studio", "postgresql://ann:hush@db", "hush"]
)
def test_an_address_that_is_no_postgresql_database_is_refused(url):
    with pytest.raises(Refusal, match=r"DATABASE_URL .* like postgresql://") as refusal:
        postgresql_at(url, "test")
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize("url", ["amqp://:hush@queue", "redis://:hush/hush@queue/0", "redis://:hush@queue/first"])
def test_an_address_that_is_no_redis_database_is_refused(url):
    with pytest.raises(Refusal, match="REDIS_URL must look like redis://") as refusal:
        redis_at(url)
    assert "hush" not in str(refusal.value)


def test_the_options_of_an_address_are_kept():
    options = postgresql_at("postgres://ann:a%2Fb@db/studio?sslmode=require&connect_timeout=9", "test")["OPTIONS"]
    assert (options["sslmode"], options["connect_timeout"], options["application_name"]) == ("require", 9, "test")


def test_a_database_that_is_out_of_reach_is_named_as_the_cause(product):
    reserved, port = free_port()
    product.env["DATABASE_URL"] = f"postgresql://ann:hush@127.0.0.1:{port}/studio"
    with reserved:
        refused = product.command("worker")
    assert refused.returncode == 2 and "Check DATABASE_URL" in refused.stderr and "hush" not in refused.stderr


def test_a_worker_without_redis_is_refused(product):
    del product.env["REDIS_URL"]
    refused = product.command("worker")
    assert refused.returncode == 2 and "needs REDIS_URL" in refused.stderr


def test_a_process_with_another_home_is_refused_while_the_first_is_running(product, tmp_path):
    with product.working():
        product.env["LOOPSTUDIO_HOME"] = str(tmp_path / "elsewhere")
        refused = product.command("worker")
    assert refused.returncode == 2 and "same shared folder" in refused.stderr
