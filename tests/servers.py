"""Throwaway PostgreSQL and Redis servers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psycopg
import redis

from tests.product import PATIENCE, eventually


def free_port():
    """With a socket that is bound to it but not listening, which keeps the system from handing it to another test."""
    reserved = socket.socket()
    reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reserved.bind(("127.0.0.1", 0))
    return reserved, reserved.getsockname()[1]


class Throwaway:
    """Use it as a context manager. It keeps its port and its folder from one start to the next."""

    user = None
    stop_signal = signal.SIGKILL

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="loopstudio-server-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self._reserved, self.port = free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        self._reserved.close()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command(), stdout=output, stderr=output, user=self.user, cwd=self.folder
            )

        def is_up():
            assert self.process.poll() is None, log.read_text()
            return self.answers()

        eventually(is_up)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(PATIENCE)

    @contextmanager
    def away(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


class Postgres(Throwaway):
    """It stops as in a crash, and sorts text by a language's rules, as most real ones do."""

    user = "postgres" if os.geteuid() == 0 else None
    stop_signal = signal.SIGQUIT

    def prepare(self):
        self._numbers = count()
        collation = ["--locale=C", "--locale-provider=icu", "--icu-locale=en-US", "--encoding=UTF8"]
        initdb = [postgres_program("initdb"), "data", "--username=studio", "--auth=trust", "--no-sync", *collation]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, user=self.user, cwd=self.folder)

    def command(self):
        settings = {"port": self.port, "listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": "off"}
        return [postgres_program("postgres"), "-D", "data", *(f"--{name}={to}" for name, to in settings.items())]

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True

    def url(self, name):
        return f"postgresql://studio@127.0.0.1:{self.port}/{name}"

    def new_database(self, copy_of="template1"):
        """Its address. It is empty, or a copy of the one at that address, to which nobody may be connected."""
        name = f"studio_{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]} STRATEGY file_copy")
        return self.url(name)


class Redis(Throwaway):
    """It forgets everything when it stops."""

    def prepare(self):
        self._numbers = count()

    def command(self):
        return ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1", "--save", "", "--databases", "1000"]

    def answers(self):
        with suppress(redis.RedisError), redis.from_url(self.url(0)) as client:
            return client.ping()

    def url(self, number):
        return f"redis://127.0.0.1:{self.port}/{number}"

    def new_database(self):
        return self.url(next(self._numbers))


def postgres_program(name):
    """Debian keeps them off the PATH."""
    return shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
