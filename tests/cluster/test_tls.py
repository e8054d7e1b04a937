"""A Redis behind TLS must prove who it is, to Celery as to everything else."""

import subprocess
from contextlib import suppress

import pytest
import redis

from graph.problems import Refusal
from studio.cluster import dispatch
from studio.cluster.addresses import redis_at
from tests.servers import Redis


class SecureRedis(Redis):
    """Its certificate is its own authority, and names only 127.0.0.1."""

    def prepare(self):
        names = ["-subj", "/CN=redis", "-addext", "subjectAltName=IP:127.0.0.1"]
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"]
        subprocess.run(["openssl", "req", "-x509", *names, *key, "-out", "cert.pem"], cwd=self.folder, check=True)

    def command(self):
        files = ["--tls-cert-file", "cert.pem", "--tls-key-file", "key.pem", "--tls-auth-clients", "no"]
        return ["redis-server", "--port", "0", "--tls-port", str(self.port), "--bind", "127.0.0.1", *files]

    def answers(self):
        with suppress(redis.RedisError), redis.from_url(f"{self.url(0)}?ssl_cert_reqs=none") as client:
            return client.ping()

    def url(self, number):
        return f"rediss://127.0.0.1:{self.port}/{number}"


@pytest.fixture(scope="module")
def secure():
    with SecureRedis() as server:
        yield server


@pytest.mark.parametrize(
    "host, query, is_trusted",
    [
        ("127.0.0.1", "", False),
        ("127.0.0.1", "?ssl_ca_certs={}", True),
        ("localhost", "?ssl_ca_certs={}", False),
        ("127.0.0.1", "?ssl_cert_reqs=none", True),
    ],
)
def test_the_certificate_and_its_name_are_checked(secure, settings, host, query, is_trusted):
    address = secure.url(0).replace("127.0.0.1", host) + query.format(secure.folder / "cert.pem")
    settings.REDIS_URL = redis_at(address)
    with dispatch._app.__wrapped__().connection() as celery, redis.from_url(settings.REDIS_URL) as plain:
        for connect in celery.channel, plain.ping:
            if is_trusted:
                assert connect()
            else:
                with pytest.raises(redis.ConnectionError, match="CERTIFICATE_VERIFY_FAILED"):
                    connect()


def test_a_misspelt_demand_for_a_certificate_is_refused():
    with pytest.raises(Refusal, match="ssl_cert_reqs must be"):
        redis_at("rediss://queue/0?ssl_cert_reqs=true")
