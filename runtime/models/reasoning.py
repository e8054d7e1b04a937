"""Tells a model's reasoning from its answer, where a server sends both as one text."""

import json
import re
from collections.abc import Iterator
from itertools import chain

from runtime.activity import OnToken

TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "<mm:think>": "</mm:think>",
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
    "<|channel>thought": "<channel|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
}
# Chat templates put the opening tag of these into the prompt, so the text has only the closing one.
# "assistantfinal" is what is left of gpt-oss's markers when a server drops special tokens.
CLOSING_ALONE = (*(set(TAGS.values()) - {"</reasoning>", "</thought>"}), "assistantfinal")
# Enough of a stream's end for a closing tag and the words around it.
TAIL = 48
MOST_SPLITS = 200


def _any_of(*tags: str) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, tags)), re.IGNORECASE | re.ASCII)


_OPENING, _ANY_CLOSING, _CLOSING_ALONE = (
    _any_of(*TAGS),
    _any_of(*TAGS.values(), *CLOSING_ALONE),
    _any_of(*CLOSING_ALONE),
)
_CLOSING = {opening: _any_of(closing) for opening, closing in TAGS.items()}
# The two characters before a tag and the one after it. Reasoning may end in a quote, and an answer begin with one.
_QUOTES = re.compile(r"""[\s(]?([`"'])\1""")
_ANSWER_TAG = re.compile(r"<\|(?:START_RESPONSE|begin_of_solution)\|>\s*|<\|(?:END_RESPONSE|end_of_solution)\|>")
_SPACE = re.compile(r"\s*")
_IN_SENTENCE_BEFORE, _IN_SENTENCE_AFTER = re.compile(r"[\w,] \Z"), re.compile(r" \w|[.,;:?!)]")


def split_reasoning(text: str, prompt: str = "") -> tuple[str, str]:
    """The reasoning, and the answer with any white space at its end. Reasoning that never ends leaves no answer."""
    thoughts: list[str] = []
    start, said = _after_space(text, 0), ""
    while True:
        if opening := _OPENING.match(text, start):
            start, tags = opening.end(), _CLOSING[opening[0].lower()]
            closing = next(chain(_not_mentioned(tags, text, start), _not_quoted(tags, text, start)), None)
            if closing is None:
                return _joined([*thoughts, text[start:]]), ""
        elif not (closing := _closing_alone(text, start, prompt)):
            if not (later := _later_opening(text, start, prompt)):
                return _joined(thoughts), said + _ANSWER_TAG.sub("", text[start:])
            start, said = later.start(), said + text[start : later.start()]
            continue
        thoughts.append(text[start : closing.start()])
        start = _after_space(text, closing.end())
        if len(thoughts) == MOST_SPLITS:
            return _joined([*thoughts, text[start:]]), ""


def begins_with_tag(text: str) -> bool:
    return bool(_OPENING.match(text, _after_space(text, 0)))


def _closing_alone(text: str, start: int, prompt: str) -> re.Match[str] | None:
    """One that ends reasoning, and is not something that the answer talks about or copies from the prompt."""
    if not (first := _CLOSING_ALONE.search(text, start)) or _is_json(text[start:]):
        return None
    if _OPENING.search(text, start, first.start()):
        return None
    tags = _not_mentioned(_CLOSING_ALONE, text, start)
    if _CLOSING_ALONE.search(prompt):
        tags = (tag for tag in tags if text[tag.start() - 1 : tag.start()] == text[tag.end() : tag.end() + 1] == "\n")
    return next(tags, None)


def _later_opening(text: str, start: int, prompt: str) -> re.Match[str] | None:
    """One that follows a line or a sentence, as in "Okay." and then the reasoning, and that is closed again."""
    tags = _OPENING.finditer(text, start)
    opening = next((tag for tag in tags if text.endswith(("\n", ". ", "! "), 0, tag.start())), None)
    if not opening or _is_json(text[start:]):
        return None
    if text.count("```", 0, opening.start()) % 2 or opening[0].lower() in prompt.lower():
        return None
    # A section called <reasoning> after the answer is part of what was asked for.
    is_asked_for = opening[0].lower() == "<reasoning>"
    return opening if not is_asked_for and _CLOSING[opening[0].lower()].search(text, opening.end()) else None


def _not_mentioned(tags: re.Pattern[str], text: str, start: int) -> Iterator[re.Match[str]]:
    for tag in _not_quoted(tags, text, start):
        follows_word = _IN_SENTENCE_BEFORE.search(text, max(0, tag.start() - 2), tag.start())
        if not (follows_word and _IN_SENTENCE_AFTER.match(text, tag.end())):
            yield tag


def _not_quoted(tags: re.Pattern[str], text: str, start: int) -> Iterator[re.Match[str]]:
    for tag in tags.finditer(text, start):
        if not _QUOTES.fullmatch(text[max(0, tag.start() - 2) : tag.start()] + text[tag.end() : tag.end() + 1]):
            yield tag


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _after_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


def _joined(thoughts: list[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, thoughts)))


class AnswerFilter:
    """Passes on the pieces of a stream that are the answer. What a closing tag shows to be reasoning is taken back."""

    def __init__(self, on_token: OnToken, prompt: str, *, expects_reasoning: bool) -> None:
        self._on_token, self._prompt, self._expects_reasoning = on_token, prompt, expects_reasoning
        self._pieces: list[str] = []
        self._tail = ""
        self._splits = 0
        self._is_undecided, self._is_answering = True, False

    def __call__(self, piece: str) -> None:
        self._pieces.append(piece)
        self._tail = self._tail[-TAIL:] + piece
        # Splitting reads the whole text, so it is done only where the result can change.
        if piece.strip() and self._splits < MOST_SPLITS and (self._is_undecided or _ANY_CLOSING.search(self._tail)):
            self._splits += 1
            self._split()
        elif self._is_answering:
            self._on_token(piece)

    def _split(self) -> None:
        text = "".join(self._pieces)
        answer = split_reasoning(text, self._prompt)[1]
        if self._expects_reasoning and answer == text.lstrip():
            answer = ""
        self._is_undecided = bool(answer) and any(tag.startswith(answer.lower()) for tag in TAGS)
        if not answer:
            self._is_undecided = bool(_ANY_CLOSING.search(self._tail))
        self._is_answering = bool(answer) and not self._is_undecided
        self._on_token(answer if self._is_answering else "", anew=True)
