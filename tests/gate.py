import threading

from tests.product import PATIENCE, eventually


class Gate:
    """Holds back the model's answers to prompts that say "hold", until it is opened."""

    def __init__(self, model):
        self.opened, self.held, self._answer = threading.Event(), [], model.answer
        model.answer = self._hold

    def _hold(self, prompt):
        if "hold" in prompt and not self.opened.is_set():
            self.held.append(prompt)
            self.opened.wait(PATIENCE)
        return self._answer(prompt)

    def wait_for(self, calls):
        eventually(lambda: len(self.held) >= calls)

    def open(self):
        self.opened.set()
