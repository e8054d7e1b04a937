"""The product as its users meet it: real processes, on a home of their own."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path

import httpx2
import psutil
import psycopg
from websockets.sync.client import connect

MANAGE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
USERNAME, PASSWORD = "admin", "a long test password"
PATIENCE = 90
# Between two looks at a condition. Benchmarks take times by it, so only tests/conftest.py lets the pauses grow.
SHORTEST_PAUSE = LONGEST_PAUSE = 0.02
OWN_SETTINGS = ("OPENAI", "LOOPSTUDIO", "DATABASE_URL", "REDIS_URL")


def eventually(condition):
    """The condition's first true value."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < PATIENCE, "the condition never came true"
        time.sleep(min(SHORTEST_PAUSE + waited / 10, LONGEST_PAUSE))
    return value


class Product:
    def __init__(self, folder, model_url=None, program=MANAGE):
        self.folder, self.home, self.program = folder, folder / "home", program
        self.token = self.postgres = self.redis = None
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(OWN_SETTINGS)}
        self.env |= {"LOOPSTUDIO_HOME": str(self.home), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        self.env["LOOPSTUDIO_LOG"] = "WARNING"
        # Without cached bytecode, each of the tests' hundreds of commands would compile the project again.
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        if model_url:
            self.env |= {"OPENAI_BASE_URL": model_url, "OPENAI_API_KEY": "test-key", "LOOPSTUDIO_MODEL": "test-model"}
        self._numbers, self._first_env, self._has_started = count(), dict(self.env), False

    @property
    def is_untouched(self):
        return self.env == self._first_env and not self._has_started

    def copy(self, other):
        """Begins with a copy of the other's home and database, on the same servers."""
        shutil.copytree(other.home, self.home)
        self.token, self.postgres, self.redis = other.token, other.postgres, other.redis
        if self.postgres:
            self.env["DATABASE_URL"] = self.postgres.new_database(other.env["DATABASE_URL"])
        if self.redis:
            self.env["REDIS_URL"] = self.redis.new_database()
        self._first_env = dict(self.env)

    def move_to(self, other):
        """Acts on the other's own home and database from now on."""
        self.home = other.home
        self.env |= {name: other.env[name] for name in self.env.keys() & {"LOOPSTUDIO_HOME", *OWN_SETTINGS}}

    @contextmanager
    def database(self):
        """A connection, whose transaction is committed at the end."""
        if url := self.env.get("DATABASE_URL"):
            connection = psycopg.connect(url)
        else:
            connection = sqlite3.connect(self.home / "studio.sqlite3", timeout=PATIENCE)
        with closing(connection), connection:
            yield connection

    def sql(self, statement):
        with self.database() as database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def file(self, content, suffix=".json"):
        """A path that holds those bytes, or that value as JSON."""
        path = self.folder / f"file-{next(self._numbers)}{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return str(path)

    def start(self, *arguments, **options):
        self._has_started = True
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
        return self._launch([*map(str, arguments)], **options)

    def _launch(self, arguments, **options):
        return subprocess.Popen([*self.program, *arguments], env=self.env, cwd=self.folder, **options)

    def command(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(timeout=PATIENCE)
            finally:
                process.kill()
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, *arguments):
        return json.loads(self.command(*arguments, "--json").stdout)

    def run(self, document, inputs=None, *arguments):
        return self.json("run", self.file(document), "--inputs", self.file(inputs or {}), *arguments)

    def begin(self, document, inputs=None, *arguments):
        """Starts `run`, and gives the process and the run's id."""
        process = self.start("run", self.file(document), "--inputs", self.file(inputs or {}), "--json", *arguments)
        return process, process.stderr.readline().removeprefix("run ").strip()

    def add_administrator(self):
        self.env["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
        made = self.command("createsuperuser", "--noinput", "--username", USERNAME, "--email", "admin@example.com")
        assert made.returncode == 0, made.stderr
        self.token = self.command("token", USERNAME).stdout.strip()

    @contextmanager
    def serving(self, port=0, worker=True):
        """With Redis, a worker comes with it."""
        with ExitStack() as running:
            process, log, announced = running.enter_context(self._service("serve", "--port", port))
            server = running.enter_context(Server(process, log, self.token, **announced))
            if worker and self.redis:
                server.worker = running.enter_context(self._service("worker", log=log))[0]
            assert server.get("/healthz").status_code == 200
            yield server

    @contextmanager
    def working(self, **env):
        """A worker with those variables, once it listens to Redis. Its `log` is a path."""
        before, self.env = self.env, {**self.env, "LOOPSTUDIO_LOG": "INFO", **env}
        with self._service("worker") as (process, log, _):
            self.env, process.log = before, log
            eventually(lambda: "taking runs" in log.read_text())
            yield process

    @contextmanager
    def _service(self, *arguments, log=None):
        log = log or self.folder / f"{arguments[0]}-{next(self._numbers)}.log"
        with log.open("a") as errors, self.start(*arguments, "--json", stderr=errors) as process:
            try:
                announced = process.stdout.readline()
                assert announced, log.read_text()
                yield process, log, json.loads(announced)
            finally:
                process.kill()
        assert "Traceback" not in log.read_text(), log.read_text()


class Server(httpx2.Client):
    """A client of a running studio, logged in by the administrator's token."""

    def __init__(self, process, log, token, url, setup_url):
        self.login = {"Authorization": f"Token {token}"} if token else {}
        super().__init__(base_url=url, headers=self.login, timeout=PATIENCE, trust_env=False)
        self.process, self.log, self.url, self.setup_url = process, log, url, setup_url
        self.worker = None

    @property
    def runner(self):
        if self.worker:
            return psutil.Process(self.worker.pid)
        return eventually(psutil.Process(self.process.pid).children)[0]

    def add_flow(self, document):
        return self.post("/api/flows/", json={"document": document}).raise_for_status().json()["id"]

    def begin(self, document, inputs=None, **options):
        """Starts a run of a new flow, and gives the run's id."""
        started = self.post(f"/api/flows/{self.add_flow(document)}/runs/", json={"inputs": inputs or {}, **options})
        assert started.status_code == 202, started.text
        return started.json()["id"]

    def run(self, run_id):
        return self.get(f"/api/runs/{run_id}/").raise_for_status().json()

    def settled(self, run_id):
        """The run, once it has ended or paused."""
        return eventually(lambda: (run := self.run(run_id))["status"] not in ("queued", "running") and run)

    def socket(self, run_id, headers=None, **options):
        address = f"{self.url.replace('http', 'ws', 1)}/ws/runs/{run_id}/"
        headers = self.login if headers is None else headers
        return connect(address, additional_headers=headers, proxy=None, open_timeout=PATIENCE, **options)
