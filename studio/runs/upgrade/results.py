"""Writes one run's calls as they are stored today: with their new keys, and pointing at results."""

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from graph.plan import PlanNode
from graph.values import MISSING
from runtime.calls.results import Sort
from runtime.calls.reuse import ResultFinder, Reuse, Wanted, result_id
from runtime.frames import Frame
from runtime.spill import SpillMap
from studio.fields import dump_json, storable
from studio.runs.upgrade.old_keys import value_digest
from studio.runs.upgrade.requests import Request, Requests, Studio, without_reasoning
from studio.runs.upgrade.scopes import RunValues, Scope, kind_of, unless_it_fails
from studio.runs.upgrade.tables import DELTAS, PENDING_COLUMNS, Packed, Row, StoredRun, in_path_order, indexes_of
from studio.runs.upgrade.totals import FREE, NO_CALLS, UNKNOWN, Made, Tally, made_in, made_of, plus, sum_up

Output = Callable[[], Any]

MADE_COLUMNS = ("prompt_tokens", "completion_tokens", "cost", "tokens_estimated", "seconds", "model", "connection")
# One output may happen to be longer than the last. After this many, it is being appended to.
SURELY_GROWING = 10
SERVICE_ANSWER = re.compile(r"The service answered (\d+)")
# After these the effect may have happened all the same.
NO_REFUSALS = ("502", "504")
STILL_AT_WORK = "409"


class Child(NamedTuple):
    tally: Tally
    is_as_today: bool
    """A run that began now would use the same models and versions. If not, only its calls are reused, one by one."""


class Original(NamedTuple):
    result: str | None
    key: str
    made: Made
    idempotency_key: str = ""


class Originals:
    """Release 0.1.0 copied what it reused. This leads from a copy back to the call that was paid for."""

    def __init__(self) -> None:
        self._known = SpillMap[str]()
        self.left_behind = 0

    def get(self, name: str) -> Original | None:
        known = self._known.get(name)
        return Original(*json.loads(known)) if known else None

    def put(self, name: str, original: Original) -> Original:
        self._known.put(name, dump_json(original))
        return original


class RunResults:
    def __init__(
        self,
        studio: Studio,
        run: RunValues,
        within: dict[str, Any],
        originals: Originals,
        upgrade_child: Callable[[Any, dict[str, Any]], Child],
    ) -> None:
        self._run, self._stored, self._tables = run, run.stored, run.stored.tables
        self._originals, self._upgrade_child = originals, upgrade_child
        self._flow = within.get("flow", str(run.stored.row["flow_id"]))
        self._chain, self._stamp = run.stored.row["chain"], run.stored.row["stamp"]
        reuse = Reuse(parent_items=tuple(within.get("items", ())), parent_in_list=within.get("in_list", False))
        self._finder, self._requests = ResultFinder(run.plan, reuse, None, ""), Requests(studio, run, self._flow)
        self._growth: defaultdict[str, tuple[int, int]] = defaultdict(lambda: (0, 0))
        self._pending_left = 0
        if any(kind_of(node) in ("ask", "subflow") for node in run.plan.nodes.values()):
            self._pending_left = self._stored.rows("PendingCallRow").count()
        self.is_as_today, self.unwaited = True, NO_CALLS

    def add(self, node: PlanNode, scope: Scope, *, may_be_in_flight: bool) -> Output | None:
        """Fills in `made` on the scope's record of the step. Gives its output if the call has succeeded."""
        call = self._stored.call(node.id, scope.path)
        if kind_of(node) in ("ask", "subflow"):
            return self._add_pending(node, scope, call)
        if call and call["status"] == "succeeded":
            self._add_succeeded(node, scope, call)
            return partial(self._stored.field, call["record"], "output")
        if kind_of(node) == "http" and (call or (may_be_in_flight and node.id not in scope.steps)):
            self._add_unanswered(node, scope, call)
        elif call and (request := self._proved(node, scope, call["key"])):
            self._write_call(node, scope, call, request.key, request.sort)
        return None

    def finish(self) -> None:
        """A loop's further attempt drops the rows of its items, but their questions and child runs stay."""
        if not self._pending_left:
            return
        self._tables.flush()
        for row in in_path_order(self._stored.rows("PendingCallRow", result=None), *PENDING_COLUMNS):
            node, top = self._run.plan.nodes[row["node"]], self._run.top()
            scope = Scope(
                self._run, top.level, row["path"], (row["item"],) if row["path"] else (), [], lambda _: MISSING
            )
            with unless_it_fails():
                self._add_pending_row(node, scope, row, None)

    def _add_succeeded(self, node: PlanNode, scope: Scope, call: Row) -> None:
        record, is_reused = call["record"], "reused" in call["record"]
        made, request, result, sent_with = made_in(record.get("attempts", [])), None, None, ""
        if not self._is_growing(node, record):
            output, request = self._stored.field(record, "output"), self._proved(node, scope, call["key"])
            item = self._wanted(node, scope, "", Sort.ANSWER).claim.item
            name = value_digest([self._flow, self._chain, item, call["key"], output])
            original = self._originals.get(name) if is_reused else None
            if original is None:
                made = UNKNOWN if is_reused else made
                sent_with = "" if is_reused or not request else self._sent_with(node, scope, request)
                original = self._new_result(scope, request, output, made)._replace(idempotency_key=sent_with)
                self._originals.put(name, original)
            made, result, sent_with = original.made, original.result, original.idempotency_key
            # Release 0.1.0 also reused a call whose settings had another order. Only for an effect does that hold.
            if request and request.key != original.key and Sort.EFFECT not in request.sort:
                result = None
            self._originals.left_behind += not (request or is_reused)
            self.is_as_today &= bool(request and request.is_as_today)

        record = record | {"made": made}
        if (step := scope.steps.get(node.id)) and "status" not in step:
            step["made"] = made
        if request and result:
            record = {name: value for name, value in record.items() if name != DELTAS} | {"output": None}
            columns = {"result_id": result, "record": dump_json(record), "idempotency_key": sent_with}
            self._write_call(node, scope, call, request.key, request.sort, **columns)
        else:
            self._tables.update("runs_call", call["pk"], {"record": dump_json(record)})

    def _is_growing(self, node: PlanNode, record: Packed) -> bool:
        """As results, the outputs of a Python step that appends to a list would take the square of the room."""
        if DELTAS not in record or kind_of(node) != "code":
            return False
        times, last_size = self._growth[node.id]
        if times < SURELY_GROWING:
            size = len(dump_json(self._stored.field(record, "output")))
            self._growth[node.id] = times + 1 if size > last_size else 0, size
        return times >= SURELY_GROWING

    def _new_result(self, scope: Scope, request: Request | None, output: Any, made: Made) -> Original:
        if request is None:
            return Original(None, "", made)
        made, output = [*made[:5], request.model, request.connection], without_reasoning(request.step, output)
        original = Original(None if output is MISSING else self._new_id(scope), request.key, made)
        if original.result:
            self._write_result(original, output)
        return original

    def _add_unanswered(self, node: PlanNode, scope: Scope, call: Row | None) -> None:
        """A request that may have had its effect is repeated only under the key that it was sent with."""
        request = None
        with unless_it_fails():
            request = self._requests.proved(node, scope, call["key"]) if call else self._requests.in_flight(node, scope)
        if request is None or not (call or Sort.EFFECT in request.sort):
            return
        attempts = call["record"].get("attempts", []) if call else []
        answer = SERVICE_ANSWER.match(attempts[-1].get("error", "")) if attempts else None
        was_refused = answer and answer[1] not in NO_REFUSALS and not (answer[1] == STILL_AT_WORK and attempts[1:])
        # A call with attempts to come may have had one more in flight.
        is_over = was_refused and call and call["status"] == "failed"
        sent_with = "" if is_over else self._sent_with(node, scope, request)
        self._write_call(node, scope, call, request.key, request.sort, idempotency_key=sent_with)

    def _sent_with(self, node: PlanNode, scope: Scope, request: Request) -> str:
        """The `Idempotency-Key` that release 0.1.0 gave an effect."""
        place = "/".join([str(self._stored.id), node.id, *map(str, indexes_of(scope.path))])
        return str(uuid.uuid5(uuid.NAMESPACE_URL, place)) if Sort.EFFECT in request.sort else ""

    def _add_pending(self, node: PlanNode, scope: Scope, call: Row | None) -> Output | None:
        item = "".join(scope.identities[-1:])
        rows = [row for row in self._stored.pending_calls(node.id, scope.path) if row["item"] == item]
        if not rows:
            return None
        for row in rows:
            request = self._proved(node, scope, row["key"], row["child__version"])
            original, tally = self._add_pending_row(node, scope, row, request)
        self._write_call(
            node, scope, call, original.key, request.sort if request else Sort.EFFECT, result_id=original.result
        )
        if row["attempt"] < 0:
            return None
        if (step := scope.steps.get(node.id)) and "status" not in step:
            # The calls of a child that nothing waits for are added up when the run ends.
            step["made"] = original.made if row["waits"] or row["reused"] else FREE
            sum_up(step, tally if row["waits"] else NO_CALLS)
        if not row["waits"]:
            return lambda: None
        has_output = row["ask__status"] == "answered" or row["child__status"] in ("succeeded", "partial")
        return partial(self._pending_output, row) if has_output else None

    def _add_pending_row(
        self, node: PlanNode, scope: Scope, row: Row, request: Request | None
    ) -> tuple[Original, Tally]:
        """Its result stays pending, as today, until a run takes it."""
        name, key, tally = str(row["ask"] or row["child"]), request.key if request else row["key"], NO_CALLS
        wanted = self._wanted(node, scope, key, request.sort if request else Sort.EFFECT)
        if row["reused"]:
            original = self._originals.get(name) or Original(self._new_id(scope), row["key"], UNKNOWN)
            self._write_result(original, self._pending_output(row), row["child"], row["ask__answered_by"])
            changes = {"result_id": original.result, "item": "", "ask_id": None, "child_id": None}
            self._tables.update("runs_pendingcallrow", row["pk"], changes)
            self._pending_left -= 1
            is_as_today = bool(request and request.is_as_today and request.key == original.key)
            self.is_as_today &= is_as_today
            # A question's key may differ only in the order of something that the person has seen.
            return original._replace(key=key if is_as_today or row["ask"] else row["key"]), tally
        if row["child"]:
            parent = self._finder.parent_item(wanted, afresh=False)
            within = {"flow": self._flow, "items": list(parent.items), "in_list": parent.in_list}
            tally, is_as_today = self._upgrade_child(row["child"], within)
            key = key if is_as_today else row["key"]
            self.is_as_today &= bool(request and request.is_as_today and is_as_today)
            if not row["waits"] and row["attempt"] >= 0:
                self.unwaited = plus(self.unwaited, tally)
        self._originals.left_behind += request is None and row["ask__status"] == "answered"
        original = self._originals.put(name, Original(self._new_id(scope), key, made_of(tally)))
        self._write_result(original._replace(made=FREE), MISSING)
        changes = {"result_id": original.result, "item": wanted.claim.item if row["child"] else ""}
        self._tables.update("runs_pendingcallrow", row["pk"], changes)
        self._pending_left -= 1
        return original, tally

    def _pending_output(self, row: Row) -> Any:
        return row["ask__answer"] if row["ask"] else StoredRun(self._tables, row["child"]).output

    def _proved(self, node: PlanNode, scope: Scope, old_key: str, child_version: int | None = None) -> Request | None:
        with unless_it_fails():
            return self._requests.proved(node, scope, old_key, child_version)
        return None

    def _wanted(self, node: PlanNode, scope: Scope, key: str, sort: Sort) -> Wanted:
        frame = Frame(scope.level, {}, identities=scope.identities, plain_identities=scope.identities)
        return self._finder.wanted(node, frame, node.id, key, sort)

    def _new_id(self, scope: Scope) -> str:
        return result_id(self._stamp, indexes_of(scope.path))

    def _write_result(self, original: Original, output: Any, child: Any = None, answered_by: str | None = None) -> None:
        """It is pending if the output is MISSING."""
        made = [storable(each) if isinstance(each, str) else each for each in original.made]
        if isinstance(output, dict) and DELTAS in output:
            # It would be taken for an output with parts that are stored elsewhere.
            output = {"output": output, DELTAS: []}
        outcome = {
            "is_pending": output is MISSING,
            **dict(zip(MADE_COLUMNS, made, strict=True)),
            "child": str(child or ""),
            "answered_by": answered_by or "",
            "output": dump_json(None if output is MISSING else output),
        }
        flow = self._tables.uuid(uuid.UUID(self._flow))
        own = {"id": original.result, "flow_id": flow, "key": original.key, "chain": self._chain}
        self._tables.insert("results_result", own | outcome, replacing=tuple(outcome))

    def _write_call(self, node: PlanNode, scope: Scope, call: Row | None, key: str, sort: Sort, **more: Any) -> None:
        """A question, a child run or a request in flight had no row."""
        claim = self._wanted(node, scope, key, sort).claim
        found_by = {"key": key, "item": claim.item, "plain_item": claim.plain_item, "chain": self._chain}
        columns = {**found_by, "stamp": self._stamp, "claim": dump_json([claim.step, *claim.items]), **more}
        if call:
            return self._tables.update("runs_call", call["pk"], columns)
        step = {"node": node.id, "output": None, "status": "unfinished", "error": None, "cause": None}
        place = {"run_id": self._tables.uuid(self._stored.id), "node": node.id, "path": scope.path}
        begun = {"status": "unfinished", "record": dump_json(step), "idempotency_key": ""}
        self._tables.insert("runs_call", place | begun | columns)
