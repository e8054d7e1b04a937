"""One studio that serves test after test, since starting one takes longer than most of them."""

import fcntl
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from tests.lasting.snapshot import Snapshot
from tests.model_server import ModelServer
from tests.product import Product, Server, eventually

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
        product.move_to(self._product)
        clean = False
        try:
            with Server(first.process, first.log, product.token, first.url, first.setup_url) as server:
                server.worker = first.worker
                yield server
            # A refusal slows the pace of the connection for the runs after it.
            if self._is_undisturbed() and not model.refusals:
                with self._between_requests():
                    self._end_runs()
                    self._snapshot.restore()
                clean = self._is_undisturbed()
        finally:
            if not clean:
                self.close()

    def _start(self):
        self._relay = self._open.enter_context(ModelServer())
        self._product = Product(self._new_folder(), self._relay.url, MANAGE)
        self._product.copy(self._prepared)
        self._snapshot = Snapshot(self._product)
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
        self._product.sql("UPDATE runs_run SET request = 'cancel'")
        moving = "SELECT 1 FROM runs_run WHERE supervised AND status IN ('queued', 'running')"
        eventually(lambda: not self._product.sql(moving))
