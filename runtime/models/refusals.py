"""What it means when a server sends no completion, and the few words by which such failures are grouped."""

import re

from graph.text import shortened
from graph.values import quote
from runtime.connections.connection import Connection
from runtime.errors import Halt, ServerError, StepError
from runtime.models.replies import Reply

RETRIED = frozenset({408, 409})
TOO_LARGE = 413
LONGEST_REASON = 100
TOO_LONG = re.compile(
    r"context[ _](?:length|window|size)|maximum (?:model|prompt) length|^request too large|input token count"
    r"|(?:prompt|input|messages?) (?:is |are )?too (?:long|large)|too large for model|reduce the length",
    re.IGNORECASE,
)
# OpenAI and Groq may send these with a 400, in place of an answer that is cut off.
LIMIT_REACHED = re.compile(r"output limit was reached|max completion tokens reached", re.IGNORECASE)
# In the words of OpenAI, DeepSeek, Groq, Ollama, llama.cpp, LM Studio, vLLM and OpenRouter.
NO_VISION = re.compile(
    r"image_url is only supported|unknown variant .image_url|content.? must be a string|required for image input"
    r"|(?:not|n.t|that) support (?:images\b|image[ _](?:input|url)|vision|multi-?modal)|not a multi-?modal"
    r"|(?:images|image inputs?|vision) (?:is|are) not supported|at most 0 image",
    re.IGNORECASE,
)
FEWER_PICTURES = re.compile(r"too many images|at most [1-9]\d* image|number of images|a single image", re.IGNORECASE)
NAMES_EFFORT = re.compile(r"reasoning[_. ]effort|not support thinking|\bthink value", re.IGNORECASE)
CUT_OFF = 'The answer was cut off at the token limit. Raise "max_tokens", or ask for less.'

_QUOTED = re.compile(r"""(?<!\w)(["'`])(.*?)(?:\1(?!\w)|$)""")
_FIELD = re.compile(r"[a-z_.]{1,40}")
_WITH_DIGITS = re.compile(r"(?<!\S)(?=\S*[\d@])\S+")
_GAPS = re.compile(r"…(?:[\s,]*…)+")


def check_status(reply: Reply, connection: Connection, prompt: str = "") -> None:
    """Raises Halt where the account is plainly at fault, and StepError where the request or the moment may be."""
    status = reply.outcome
    if status < 300:
        return
    words = said(reply, connection)
    if reply.is_out_of_quota:
        raise Halt(f"The quota of {connection.label} is used up. Add credit to it.{words}")
    if status == 401:
        remedy = "Check OPENAI_API_KEY" if connection.from_environment else "Enter a valid one on the Connections page"
        raise Halt(f"The server refused the key of {connection.label} (401). {remedy}.{words}")
    if status < 400:
        target = connection.excerpt(reply.headers.get("location", "another address"))
        message = f"The model server redirects to {target} ({status}). Correct the address of {connection.label}."
        raise ServerError(message, cause="model server redirects", retry=False)
    if is_too_long(reply):
        message = "The prompt is too long for the model. Shorten it, split the item, or use a model that takes more."
        raise StepError(message + words, cause="prompt too long", retry=False)
    if reached_limit(reply):
        raise StepError(CUT_OFF, cause="answer cut off", retry=False)
    if is_failed_answer(reply):
        raise StepError(f"The server found that the model's answer is not JSON.{words}", cause="answer is not JSON")
    reason = _reason(reply, connection, prompt)
    if status >= 500 or status in RETRIED:
        raise ServerError(f"The model server failed ({status}).{words}", cause=f"model server error {status}{reason}")
    advice = " Check the model's name, and that the address ends as it should, mostly in /v1." * (status == 404)
    message = f"The model server refused the request ({status}).{advice}{words}"
    raise ServerError(message, cause=f"request refused with {status}{reason}", retry=False)


def check_completion(reply: Reply, connection: Connection, prompt: str) -> None:
    check_status(reply, connection, prompt)
    if reply.is_completion:
        return
    if reply.at("error"):
        message = f"The model server sent an error in place of an answer.{said(reply, connection)}"
        raise ServerError(message, cause=f"model server error{_reason(reply, connection, prompt)}")
    message = f"The reply is no chat completion. Check the address of {connection.label}.{said(reply, connection)}"
    raise ServerError(message, cause="reply is no chat completion")


def refuses_field(reply: Reply, names: re.Pattern[str]) -> bool:
    """Where the server says which field is at fault, its words may well mention others."""
    param = reply.at("error", "param")
    words = param if param and isinstance(param, str) else reply.complaint
    return reply.outcome in (400, 403, 404, 422, 501) and bool(names.search(words))


def effort_refusal(reply: Reply, connection: Connection, model: str, effort: str) -> str | None:
    if not refuses_field(reply, NAMES_EFFORT):
        return None
    return (
        f'Model {quote(model)} of {connection.label} does not take {quote(effort)} as "reasoning_effort" '
        f"(Reasoning effort). Choose another level, or leave it empty.{said(reply, connection)}"
    )


def is_too_long(reply: Reply) -> bool:
    return reply.outcome == TOO_LARGE or any(map(TOO_LONG.search, (reply.complaint, reply.code)))


def has_no_vision(reply: Reply) -> bool:
    return bool(NO_VISION.search(reply.complaint))


def takes_fewer_pictures(reply: Reply) -> bool:
    return bool(FEWER_PICTURES.search(reply.complaint))


def reached_limit(reply: Reply) -> bool:
    return reply.outcome == 400 and bool(LIMIT_REACHED.search(f"{reply.complaint} {reply.at('error')}"))


def is_failed_answer(reply: Reply) -> bool:
    """Groq checks the JSON itself, once the model has written it, and sends a 400 if it is wrong."""
    return reply.code == "json_validate_failed"


def said(reply: Reply, connection: Connection) -> str:
    if _is_page(reply):
        return " It sent a web page (HTML)."
    words = connection.excerpt(reply.complaint)
    return f' It said: "{words}"' if words else ""


def _is_page(reply: Reply) -> bool:
    return reply.body.lstrip().startswith(b"<")


def _reason(reply: Reply, connection: Connection, prompt: str) -> str:
    """The server's words, without what differs from item to item: numbers, ids and what it quotes of the prompt."""
    if _is_page(reply):
        return ""
    prompt = " ".join(prompt.split())
    words = connection.excerpt(reply.complaint)
    words = _QUOTED.sub(lambda part: part[0] if _FIELD.fullmatch(part[2]) and part[2] not in prompt else "…", words)
    words = _WITH_DIGITS.sub("…", _without_echo(words, prompt))
    words = shortened(_GAPS.sub("…", words).strip(" ."), LONGEST_REASON)
    return f": {words}" if any(map(str.isalpha, words)) else ""


def _without_echo(complaint: str, prompt: str) -> str:
    """Single words are left unless they are all that follows a colon, since any prompt has some of the server's."""
    start, colon, rest = complaint.rpartition(": ")
    if colon and rest.strip(" .…") in prompt:
        complaint = f"{start}: …"
    words, length = complaint.split(), min(3, prompt.count(" ") + 1)
    echoed: set[int] = set()
    for first in range(len(words) - length + 1) if len(prompt) > 2 else ():
        phrase = " ".join(words[first : first + length]).strip(".,;:")
        if phrase == prompt or (length == 3 and phrase in prompt):
            echoed.update(range(first, first + length))
    return " ".join("…" if position in echoed else word for position, word in enumerate(words))
