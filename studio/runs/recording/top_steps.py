"""The steps outside the loops, which are stored in the run itself as each one ends."""

from collections.abc import Mapping
from typing import Any

from runtime.records import StepRecord
from runtime.scope import Frame
from studio.runs import slots
from studio.runs.models import Run
from studio.runs.recording.packing import pack_step, unpack_step


class TopSteps:
    def __init__(self, run: Run, inputs: Mapping[str, Any]) -> None:
        self._workspace_id = run.workspace_id
        # By identity, since one large value is often an input, a step's output and the run's output at once.
        unedited = {} if run.edits else run.inputs
        self._slots: dict[int, tuple[Any, slots.Slot]] = {
            id(inputs[name]): (inputs[name], slot) for name, slot in unedited.items() if "blob" in slot
        }
        self._packed = {packed["node"]: (unpack_step(packed), packed) for packed in run.steps}
        # A resumed run goes through its top level again. Until it has, what that did before stays on show.
        self.latest = {node: step for node, (step, _) in self._packed.items()}

    def catch_up(self, frame: Frame) -> bool:
        """Gives whether `latest` has changed."""
        before, now = self.latest, {}
        for node in frame.level.nodes:
            step = frame.records.get(node.position) or before.get(node.id)
            if step and not (step.status == "waiting" and frame.is_running(node)):
                now[node.id] = step
        self.latest = now
        return len(before) != len(now) or any(before.get(node) is not step for node, step in now.items())

    def store(self, steps: list[StepRecord]) -> list[dict[str, Any]]:
        """The run's `steps` column."""
        for step in steps:
            if step.node not in self._packed or self._packed[step.node][0] is not step:
                values = {"output": self.slot(step.output), "settings": self.slot(step.settings)}
                self._packed[step.node] = step, pack_step(step) | values
        return [self._packed[step.node][1] for step in steps]

    def slot(self, value: Any) -> slots.Slot:
        if id(value) not in self._slots:
            self._slots[id(value)] = value, slots.store(self._workspace_id, value)
        return self._slots[id(value)][1]
