"""Commands as real processes, forked from one that has loaded the libraries, which takes most of a start."""

import multiprocessing
import os
import pkgutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.reduction import DupFd

import runtime.steps
from tests.product import Product

FORKS = multiprocessing.get_context("forkserver")
# None of these reads Django's settings or the environment as it loads.
FORKS.set_forkserver_preload(
    [
        *("django.contrib.admin", "django.core.management", "django.db.migrations.executor"),
        *("django.core.handlers.asgi", "django.db.backends.sqlite3.base", "django.test", "rest_framework.compat"),
        *("genai_prices.data", "rich.progress", "uvicorn", "uvicorn.protocols.websockets.auto", "redis.asyncio"),
        *("celery.app.base", "celery.worker.consumer", "kombu.transport.redis"),
        *("bs4", "cronsim", "cryptography.fernet", "environ", "platformdirs", "jsonschema", "servestatic"),
        *(
            "django.db.backends.postgresql.base",
            "django.contrib.auth.hashers",
            "django.core.management.commands.migrate",
        ),
        *(f"runtime.steps.{module.name}" for module in pkgutil.iter_modules(runtime.steps.__path__)),
        *("graph.validator", "runtime.tables", "runtime.engine.run", "runtime.models.transport", __name__),
    ]
)


class ForkedProduct(Product):
    def _launch(self, arguments, stdout, stderr, encoding, **options):
        if options:
            return super()._launch(arguments, stdout=stdout, stderr=stderr, encoding=encoding, **options)
        return Forked(arguments, self.env, self.folder, stdout, stderr)


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, env, folder, *outputs):
        (self.stdout, out), (self.stderr, err) = map(_ends, outputs)
        self._process = FORKS.Process(target=_command, args=(arguments, env, folder, _Sent(out), _Sent(err)))
        self._process.start()
        self.pid = self._process.pid
        os.close(out)
        os.close(err)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for pipe in filter(None, (self.stdout, self.stderr)):
            pipe.close()
        self.wait()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            self.kill()
            raise subprocess.TimeoutExpired("the command", timeout)
        return self.returncode

    def communicate(self, timeout=None):
        with ThreadPoolExecutor(2) as pool:
            reads = [pipe and pool.submit(pipe.read) for pipe in (self.stdout, self.stderr)]
            self.wait(timeout)
        return [read and read.result() for read in reads]

    def send_signal(self, number):
        os.kill(self.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()


def _ends(output):
    """The test's end of a pipe, if one is asked for, and a descriptor for the command."""
    if output == subprocess.PIPE:
        ours, theirs = os.pipe()
        return os.fdopen(ours, encoding="utf-8"), theirs
    return None, os.dup(output if isinstance(output, int) else output.fileno())


class _Sent:
    """A descriptor that travels with the process as it starts."""

    def __init__(self, descriptor):
        self.descriptor = descriptor

    def __reduce__(self):
        return _received, (DupFd(self.descriptor),)


def _received(duplicate):
    return duplicate.detach()


def _command(arguments, env, folder, *outputs):
    for number, descriptor in enumerate(outputs, 1):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    # The tests themselves may run under `nohup`.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    sys.argv, sys.dont_write_bytecode = ["manage.py", *arguments], False

    from studio.cli import main

    main()
