"""A model server that caches prompts and counts tokens as OpenAI's guide says. A token is four characters."""

from tests.model_server import ModelServer, Reply

SHORTEST, STEP, ANSWER_TOKENS = 1024, 128, 10


class BillingServer(ModelServer):
    """Models whose names begin with gpt-4 cache by themselves. The others go by breakpoints, and charge for writes."""

    def __init__(self, **options):
        super().__init__(**options)
        self.cache = set()
        self.bills = []
        """For each call, its prompt's tokens, those read from the cache and those written to it."""
        self.serves = lambda asked: asked or "default"
        """The tier that a reply names."""

    def _chat(self, request):
        text, ends = "", []
        for message in request["messages"]:
            content = message["content"]
            for part in [{"text": content}] if isinstance(content, str) else content:
                text += part.get("text", "")
                ends += [len(text)] * ("prompt_cache_breakpoint" in part)
        if is_older := request["model"].startswith("gpt-4"):
            ends = range(0, len(text) + 1, 4 * STEP)
        elif request.get("prompt_cache_options", {}).get("mode") != "explicit":
            ends.append(len(text))
        starts = [text[:end] for end in ends if end // 4 >= SHORTEST]
        read = max((len(start) // 4 for start in starts if start in self.cache), default=0)
        written = 0 if is_older or not starts else len(starts[-1]) // 4 - read

        reply = super()._chat(request)
        if reply.status != 200:
            return reply
        # Only now, so that calls side by side each write for themselves.
        self.cache.update(starts)
        self.bills.append((len(text) // 4, read, written))
        usage = {
            "prompt_tokens": len(text) // 4,
            "completion_tokens": ANSWER_TOKENS,
            "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
        }
        choices = [{"message": {"content": reply.text}, "finish_reason": "stop"}]
        tier = self.serves(request.get("service_tier"))
        model = request["model"].replace("my-deployment", "gpt-6-sol")
        return Reply(body={"model": model, "choices": choices, "usage": usage, "service_tier": tier})
