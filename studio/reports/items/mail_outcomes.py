"""What has become of a done row's mail, which the table says in place of Done."""

from graph.approvals import REJECTED, decision_in, has_exits
from graph.plan import Plan
from runtime.records import IterationRecord
from runtime.steps.email import ONLY_SHOWN, SENT, Email


class MailOutcomes:
    def __init__(self, plan: Plan) -> None:
        self._mails = {node.id for node in plan.nodes.values() if node.is_a(Email)}
        self._questions = {node.id for node in plan.nodes.values() if has_exits(node)}

    def of(self, record: IterationRecord) -> str | None:
        if not self._mails or record.status != "succeeded":
            return None
        done = [step for step in record.steps if step.status == "succeeded"]
        decisions = [decision_in(step.output) for step in done if step.node in self._questions]
        if decisions[-1:] == [REJECTED]:
            return "rejected"
        mails = [step for step in done if step.node in self._mails]
        if not mails or any(step.fell_back for step in mails):
            return None
        statuses = {step.output["status"] for step in mails}
        if any(status == ONLY_SHOWN or status.startswith("sent only to ") for status in statuses):
            return "shown"
        return "sent" if any(step.output["status"] == SENT and not step.reused for step in mails) else "sent_earlier"
