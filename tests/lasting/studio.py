"""One studio that serves test after test, since starting one takes longer than most of them."""

import fcntl
import shutil
import sqlite3
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil

from tests.model_server import ModelServer
from tests.product import PATIENCE, Product, Server, eventually

MANAGE = [sys.executable, str(Path(__file__).with_name("manage.py"))]


class LastingStudio:
    """Each test finds the prepared database, and its own model. After one that disturbs the studio, another starts."""

    def __init__(self, prepared, new_folder):
        self._prepared, self._new_folder = prepared, new_folder
        self._open = ExitStack()
        self._server = None

    def close(self):
        self._server = None
        self._open.close()

    @contextmanager
    def lent_to(self, product, model):
        """A client of the studio. The product's commands act on its home from now on."""
        first = self._server or self._start()
        self._relay.respond = model.respond
        product.move_to(self._product.home)
        clean = False
        try:
            with Server(first.process, first.log, product.token, first.url, first.setup_url) as server:
                yield server
            # A refusal slows the pace of the connection for the runs after it.
            if self._is_undisturbed() and not model.refusals:
                with self._between_requests():
                    self._end_runs()
                    self._restore()
                clean = self._is_undisturbed()
        finally:
            if not clean:
                self.close()

    def _start(self):
        self._relay = self._open.enter_context(ModelServer())
        self._product = Product(self._new_folder(), self._relay.url, MANAGE)
        shutil.copytree(self._prepared.home, self._product.home)
        self._product.token = self._prepared.token
        self._server = self._open.enter_context(self._product.serving())
        self._runner = self._server.runner
        return self._server

    def _is_undisturbed(self):
        alive = self._runner.is_running() and self._runner.status() != psutil.STATUS_ZOMBIE
        return alive and self._server.process.poll() is None and not self._server.log.read_text()

    @contextmanager
    def _between_requests(self):
        """A page that has been closed may have left a request behind. One more round trip lets that begin."""
        self._server.get("/healthz")
        with (self._product.home / "requests.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _end_runs(self):
        with _database(self._product) as database:
            database.execute("UPDATE runs_run SET request = 'cancel'")
            moving = "SELECT 1 FROM runs_run WHERE supervised AND status IN ('queued', 'running')"
            eventually(lambda: not database.execute(moving).fetchone())

    def _restore(self):
        """Ids go on from where they were, since the studio remembers things by them."""
        with _database(self._product) as database:
            database.execute("ATTACH ? AS prepared", [str(self._prepared.home / "studio.sqlite3")])
            tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            database.execute("BEGIN")
            for (table,) in database.execute(tables).fetchall():
                database.execute(f"DELETE FROM main.{table}")
                database.execute(f"INSERT INTO main.{table} SELECT * FROM prepared.{table}")
            database.execute("COMMIT")


def _database(product):
    return closing(sqlite3.connect(product.home / "studio.sqlite3", timeout=PATIENCE, isolation_level=None))
