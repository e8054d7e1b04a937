"""What a question accepts as its answer, and the output that it makes of one."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from graph.approvals import APPROVE, APPROVED, DECISION, REJECT, REJECTED, WRITTEN
from graph.files import files_in
from graph.problems import Refusal
from graph.values import as_text, describe, parse_json, quote
from graph.wording import listed, suggestion

LONGEST_ANSWER = 100_000

Answer = str | dict[str, Any]
Faults = dict[str, str]
"""By field, a sentence that names it. What is wrong with the answer as a whole is under ""."""


class Unfit(Refusal):
    def __init__(self, faults: Faults) -> None:
        super().__init__(" ".join(faults.values()))
        self.faults = faults


def suggested_fields(schema: dict[str, Any], suggested: Answer | None) -> dict[str, Any] | None:
    """Only those that the form has, fit or not. Text that holds no JSON object goes into the first field."""
    if not suggested:
        return None
    fields = _object_in(suggested)
    if fields is None:
        return {next(iter(schema["properties"])): suggested}
    return {name: fields[name] for name in schema["properties"] if name in fields}


def _object_in(answer: Answer) -> dict[str, Any] | None:
    with suppress(ValueError):
        value = parse_json(answer) if isinstance(answer, str) else answer
        return value if isinstance(value, dict) else None
    return None


@dataclass(frozen=True)
class ReviewForm:
    options: list[str]
    schema: dict[str, Any] | None
    """With its choices filled in."""
    suggestion: Answer | None
    has_exits: bool

    def output(self, answer: Answer | None, exit: str | None = None) -> Any:
        """Raises Refusal. An answer without an exit approves. An approval without an answer takes the suggestion."""
        if exit and not self.has_exits:
            raise Refusal(f"This question has no exits, so nobody can {exit} it. Give an answer alone.")
        if exit == REJECT:
            return {DECISION: REJECTED}
        if answer is None:
            if exit != APPROVE:
                raise Refusal("Give an answer, or an exit." if self.has_exits else "Give an answer.")
            answer = self.suggestion or ({} if self.schema else "")
        if len(as_text(answer)) > LONGEST_ANSWER:
            raise Refusal(f"An answer holds at most {LONGEST_ANSWER:,} characters.")
        if self.schema:
            fields = self.fields(answer)
            return {DECISION: APPROVED, **fields} if self.has_exits else fields
        if not isinstance(answer, str):
            raise Refusal("This question has no fields. Give its answer as text.")
        if self.options and answer not in self.options:
            raise Refusal(f"{quote(answer)} is not one of this question's options: {listed(self.options)}.")
        if not self.has_exits:
            return answer
        if self.suggestion is not None and not answer.strip():
            raise Refusal("An empty text cannot be approved. Write one, or reject it.")
        return {DECISION: APPROVED, WRITTEN: answer}

    def faults_in(self, answer: Answer) -> Faults:
        try:
            self.output(answer)
        except Unfit as refusal:
            return refusal.faults
        except Refusal as refusal:
            return {"": str(refusal)}
        return {}

    def fields(self, answer: Answer) -> dict[str, Any]:
        """Checked as a model's answer is, and in the form's order. Raises Unfit."""
        from runtime.models.schemas import compile_schema

        assert self.schema
        names = self.schema["properties"]
        try:
            # A copy, also of an object, since checking corrects it in place.
            given = parse_json(as_text(answer))
        except ValueError as error:
            raise Unfit({"": f"The answer is a JSON object with the fields {listed(names)}. {error}"}) from None
        if not isinstance(given, dict):
            raise Unfit({"": f"The answer is a JSON object with the fields {listed(names)}, not {describe(given)}."})
        takes_others = self.schema.get("additionalProperties", False) is not False or "patternProperties" in self.schema
        for name, value in given.items():
            if self.has_exits and name == DECISION:
                raise Unfit({name: f"{quote(name)} is no field of the form. The exit decides it."})
            if name not in names and not takes_others:
                advice = suggestion(name, names) or f" Its fields are {listed(names)}."
                raise Unfit({name: f"{quote(name)} is no field of the form.{advice}"})
            # The next question would let its reviewer open that file.
            if any(files_in(value)):
                raise Unfit({name: f"{quote(name)} holds a file, which an answer cannot."})
        fields, faults = compile_schema(json.dumps(self.schema)).field_faults(given)
        if faults:
            raise Unfit(faults)
        return {name: fields[name] for name in (*names, *fields) if name in fields}
