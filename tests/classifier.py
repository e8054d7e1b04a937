"""A model that answers rows alone or several to a call, and bills both by their length."""

import json
from dataclasses import replace

from tests.batch_server import BatchServer
from tests.billing_server import BillingServer


def answering(answer):
    """For a server's `answer`. The function gets a text that holds a row's values, and gives its answer."""

    def reply(prompt):
        if prompt.startswith('{"rows":'):
            rows = json.loads(prompt)["rows"]
            value = {"answers": [{"id": row.pop("id"), "answer": answer(" ".join(row.values()))} for row in rows]}
        else:
            value = answer(prompt)
        return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))

    return reply


class Classifier(BillingServer, BatchServer):
    def __init__(self, **options):
        super().__init__(**options)
        self.answer = answering(lambda text: "card")

    def _chat(self, request):
        reply = super()._chat(request)
        if reply.status == 200:
            reply.body["usage"]["completion_tokens"] = len(reply.body["choices"][0]["message"]["content"]) // 3
        return reply

    def _work(self, batch, lines):
        super()._work(batch, lines)
        for line in lines:
            reply, sent = (
                batch.replies[line["custom_id"]],
                "".join(each["content"] for each in line["body"]["messages"]),
            )
            usage = {"prompt_tokens": len(sent) // 4, "completion_tokens": len(reply.text) // 3}
            batch.replies[line["custom_id"]] = replace(reply, usage=usage)
