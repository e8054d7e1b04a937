"""Requests generated from the API's own schema get answers that fit it, and never a crash."""

import json
import re
from collections import defaultdict
from urllib.parse import quote, urlencode, urlsplit

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.fuzz import awkward
from tests.fuzz.effort import EFFORT, cases
from tests.fuzz.seeding import FILES, JSON, seed

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
AWKWARD = [*awkward.TEXTS, *awkward.NUMBERS, None, True, [], {}, *awkward.NESTED]


class Caller:
    """Sends generated cases, with some of their values replaced by real ones and now and then one by an awkward one."""

    def __init__(self, server, model):
        self.server, self.model, self.real = server, model, seed(server, model)

    def send(self, case, chance, is_first):
        def mixed(values, names=()):
            values = dict(values)
            for name in self.real.keys() & {*values, *names}:
                if is_first or chance.random() < 0.9 - 0.5 * (name not in values):
                    values[name] = self.real[name][0] if is_first else chance.choice(self.real[name])
            if values and not is_first and chance.random() < 0.3:
                name, odd = chance.choice(sorted(values)), chance.choice(AWKWARD)
                values[name] = chance.choice([odd, odd, [odd], {"rows": [odd]}, {str(odd): odd}])
            return values

        places = mixed({name: value for name, value in case.path_parameters.items() if name != "id"})
        if "id" in case.path_parameters:
            ids = self.real[re.findall(r"hooks|corrections|\w+(?=/\{id)", case.path)[-1]]
            places["id"] = ids[0] if is_first else chance.choice(ids)
        if "run" in places and (is_first or chance.random() < 0.5):
            places["run"] = self.real["form runs"][0]
        path = case.path.format_map({name: _segment(value) for name, value in places.items()})
        query = mixed(case.query, [] if is_first else [each.name for each in case.operation.query])
        address = f"{path}?{urlencode(query, errors='surrogatepass')}"
        body = mixed(case.body) if isinstance(case.body, dict) else case.body
        return self.server.request(case.method, address, **self._content(case, body, chance))

    def _content(self, case, body, chance):
        if not case.media_type:
            return {}
        for name in sorted({"base_url", "url"} & body.keys()) if isinstance(body, dict) else ():
            # It names an address to call. Whatever it holds, the host is the test's own.
            body[name] = f"{self.model.url}/{chance.choice(['', body[name]])}"
        if isinstance(body, dict) and "host" in body:
            # So does this. The studio may reach no private address but the model's, so it connects to nothing else.
            body["host"] = "127.0.0.1"
        if case.media_type == "application/json":
            return {"content": json.dumps(body, default=repr), "headers": JSON}
        fields = body if isinstance(body, dict) else {}
        parts = [
            (_written(name).decode(errors="replace"), (None, _written(value)))
            for name, value in fields.items()
            if name != "file"
        ]
        name = "rows" if case.path.endswith("/runs/") else "file"
        return {"files": parts + [(name, chance.choice(FILES)) for _ in range(chance.choice([1, 1, 1, 2]))]}


def _written(value):
    return (value if isinstance(value, str) else json.dumps(value, default=repr)).encode(errors="surrogatepass")


def _segment(value):
    """With a slash, or as nothing but dots, it would lead to another route."""
    return quote(_written(value).replace(b"/", b"").strip(b".")[:1000] or b"x", safe="")


def _turn(operation):
    """What reads goes first, and what deletes goes last: a flow after its parts, and the session at the very end."""
    method = ["get", "post", "patch", "put", "delete"].index(operation.method)
    return method, "session" in operation.path, operation.path == "/api/flows/{id}/"


@pytest.fixture
def product(product, model):
    product.env["LOOPSTUDIO_HTTP_ALLOW"] = urlsplit(model.url).netloc
    return product


def test_every_operation_answers_as_its_schema_says(server, model):
    caller, statuses, faults = Caller(server, model), defaultdict(list), {}
    schema = schemathesis.openapi.from_dict(server.get("/api/schema/", headers={"Accept": "application/json"}).json())
    operations = sorted((each.ok() for each in schema.get_all_operations()), key=_turn)

    for operation in operations:
        requests = operation.as_strategy()
        if EFFORT > 1:
            requests |= operation.as_strategy(GenerationMode.NEGATIVE)

        # The studio changes as it is called, so a case cannot be shrunk.
        @settings(cases(2), phases=[Phase.generate])
        @given(requests, st.randoms(use_true_random=True))
        def call(case, chance):
            label = case.operation.label
            response = caller.send(case, chance, is_first=label not in statuses)
            statuses[label].append(response.status_code)
            sent = f"{response.url} {response.request.read()[:500]}"
            try:
                case.validate_response(response, checks=CHECKS)
            except FailureGroup as group:
                for fault in group.exceptions:
                    faults[label, fault.message[:300]] = f"{sent} gave {response.text[:300]}"

        call()

    assert not faults
    assert [label for label, seen in statuses.items() if set(seen) <= {401, 403, 404}] == []
    assert "Traceback" not in server.log.read_text()
