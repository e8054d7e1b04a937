"""A studio of one `serve` and two workers, whose model answers only when the test lets it."""

import signal
import threading
from collections import Counter

import psutil

from tests.flows import each, flow, llm, subflow
from tests.product import PATIENCE, eventually

CHILD = flow(llm("say", "{{ word }}"), inputs={"word": "any"}, name="Child")


def fan_out(width, child="Child", *, wait=True, then=()):
    return each(subflow("call", child, wait=wait, word="{{ item }}"), concurrency=width, then=then)


def words(number):
    return [f"word {n}" for n in range(number)]


def answers(number):
    return [f"re: {word}" for word in words(number)]


class Machines:
    def __init__(self, product, model, running, **env_of_workers):
        self.product, self.model, self._running = product, model, running
        self._allowed, self._answered, self._changed = float("inf"), 0, threading.Condition()
        self.held = []
        model.answer = self._answer
        running.callback(self.allow, float("inf"))
        self.server = self.add_server()
        # Each has a key of its own, by which the model tells their calls apart.
        self.workers = {}
        for name in ("first", "second"):
            self.workers[name] = running.enter_context(product.working(OPENAI_API_KEY=name, **env_of_workers))
        self.publish(CHILD)

    def publish(self, document):
        self.server.post(f"/api/flows/{self.server.add_flow(document)}/publish/").raise_for_status()

    def add_server(self):
        return self._running.enter_context(self.product.serving(worker=False))

    def allow(self, calls):
        """That many more calls are answered, and the next are held."""
        with self._changed:
            self._allowed = self._answered + calls
            self._changed.notify_all()

    def _answer(self, prompt):
        with self._changed:
            self.held.append(prompt)
            self._changed.wait_for(lambda: self._answered < self._allowed, PATIENCE)
            self._answered += 1
            self.held.remove(prompt)
        return f"re: {prompt}"

    def in_flight(self, calls):
        """Their prompts, once the allowance is used up and that many are held."""
        with_all = eventually(lambda: self._answered == self._allowed and len(self.held) >= calls and list(self.held))
        return set(with_all)

    def callers(self):
        return Counter(headers["authorization"].removeprefix("Bearer ") for headers in self.model.headers)

    def repeated(self):
        """The prompts that were sent twice. None is ever sent more often."""
        sent = Counter(self.model.prompts)
        assert max(sent.values()) <= 2
        return {prompt for prompt, times in sent.items() if times > 1}

    def owner(self, run_id):
        """The worker's name."""
        ((owner,),) = self.product.sql(f"SELECT lease_owner FROM runs_run WHERE id = '{run_id}'")
        return next(name for name, worker in self.workers.items() if f" {worker.pid} " in owner)

    def other(self, name):
        return next(other for other in self.workers if other != name)

    def hosted_by(self, name):
        """The prompts of the children that a worker has."""
        rows = self.product.sql(f"SELECT inputs FROM runs_run WHERE lease_owner LIKE '% {self.workers[name].pid} %'")
        return {
            prompt for prompt in self.held for (inputs,) in rows if f'"{prompt}"' in inputs and "rows" not in inputs
        }

    def freeze(self, name):
        """Stops the worker outside any transaction on its runs, and lets their leases run out at once."""
        worker = self.workers[name]
        with self.product.database() as database:
            database.execute("LOCK TABLE runs_run IN EXCLUSIVE MODE")
            worker.send_signal(signal.SIGSTOP)
            eventually(lambda: psutil.Process(worker.pid).status() == psutil.STATUS_STOPPED)
        expire = f"UPDATE runs_run SET lease_until = '2000-01-01' WHERE lease_owner LIKE '% {worker.pid} %'"
        self.product.sql(expire)
