"""Where a secret's value goes, and where it never does."""

import html
import json
from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph.validator import validate
from runtime.catalogue import catalogue
from runtime.secrets import Secret
from tests.flows import flow, step, text
from tests.runtime.web_runs import call, http, run_with
from tests.web_service import Answer, echo, redirect

KEY = Secret("KEY", 'tangerine/4f9c "2e"+é=71')
READ, STAND_IN = "{{ secrets.KEY }}", "~secret.KEY~"
EVERYWHERE = {"query": {"key": READ}, "headers": {"X-Key": f"Bearer {READ}"}, "json": {"key": READ}}


@pytest.mark.parametrize("status", [200, 400])
async def test_a_secret_is_sent_and_comes_back_only_as_its_name(service, status):
    service.answer = lambda request: Answer(echo(request).body, status, {"X-Echo": request.headers["X-Key"]})
    record = await call(f"{service.url}/a/{READ}", secrets=[KEY], **EVERYWHERE)
    [sent], encoded = service.requests, quote(KEY.value, safe="")
    assert (sent.path, json.loads(sent.body)) == (f"/a/{encoded}?key={encoded}", {"key": KEY.value})
    assert "tangerine" not in repr(record) and record.settings["json"] == {"key": STAND_IN}
    assert f"/{STAND_IN}?key={STAND_IN}" in (record.error or record.output["body"]["path"])


@given(st.text(min_size=1, max_size=12).map("k{}k".format))
def test_a_value_is_masked_however_it_is_escaped(value):
    def escape(text):
        return json.dumps(text)[1:-1]

    echoes = [value, quote(value), quote_plus(value), quote(quote(value)), escape(value), escape(escape(value))]
    echoes += [quote(escape(value)), escape(value).replace("/", "\\/"), "".join(f"%{b:02x}" for b in value.encode())]
    echoes += [html.escape(value), html.escape(html.escape(value)), html.escape(escape(value))]
    echoes += [html.escape(value).replace("&", "\\u0026"), "".join(f"&#{ord(each):03};" for each in value)]
    echoes += ["".join(f"&#X{ord(each):04X};" if at % 2 else each for at, each in enumerate(value))]
    mask = Secret("KEY", value).mask
    assert {mask.apply(f"<{each}>") for each in echoes} == {f"<{STAND_IN}>"}


@pytest.mark.parametrize(
    "body, content_type",
    [
        (b"tangerine&sol;4f9c&#32;&quot;2e&#x22;&plus;&eacute;&#61;71", "text/html"),
        (KEY.value.encode(), "text/html; charset=koi8-r"),
        (KEY.value.encode("latin-1"), "text/html; charset=utf-8"),
    ],
)
async def test_a_secret_is_masked_in_a_page_whatever_its_entities_and_encoding(service, body, content_type):
    service.script(Answer(b"<p>" + body + b"</p>", headers={"Content-Type": content_type}))
    assert (await call(service.url, secrets=[KEY], text=READ)).output["body"] == f"<p>{STAND_IN}</p>"


@pytest.mark.parametrize("change", [" | upper", "[7:]", " | replace('-', '')", " | replace('Bearer ', '')"])
async def test_what_an_expression_makes_of_a_secret_is_masked_and_the_items_own_text_is_not(service, change):
    read = f"{{{{ secrets.KEY{change} }}}}"
    settings = {"headers": {"X-Key": f"Token {read}"}, "json": {"key": read, "fruit": "{{ value }}"}}
    record = await call(f"{service.url}/?key={read}", "tangerine", [Secret("KEY", "Bearer tangerine-4f9c")], **settings)
    assert "4f9c" in service.requests[0].path.lower() and "4f9c" not in repr(record).lower()
    assert repr(record.output).count("tangerine") == 1


async def test_the_address_that_a_post_is_redirected_to_is_named_without_its_secret(service):
    service.answer = lambda request: redirect("/new" + request.path, 301)
    assert f"/new/?key={STAND_IN} " in (await call(service.url, secrets=[KEY], **EVERYWHERE)).error


async def test_keys_numbers_and_other_steps_secrets_are_masked_but_short_ones_only_where_sent(service):
    service.script(Answer({KEY.value: [4711, 12, "test"]}))
    secrets = [KEY, Secret("PIN", "4711"), Secret("MODE", "test")]
    record = await call(service.url + "/{{ secrets.PIN }}", secrets=secrets)
    assert record.output["body"] == {STAND_IN: ["~secret.PIN~", 12, "test"]}


async def test_cutting_an_error_short_leaves_no_part_of_a_secret(service):
    service.script(Answer(("x" * 390 + KEY.value).encode(), 500))
    assert "tang" not in (await call(service.url, secrets=[KEY], text=READ)).error


@pytest.mark.parametrize(
    "settings", [{"url": READ}, {"text": "{{ secrets.KEY | int if secrets.KEY[0] == 't' else 0 }}"}]
)
async def test_an_error_about_a_value_does_not_quote_it(service, settings):
    record = await call(**{"url": service.url} | settings, secrets=[Secret("KEY", "tangerine" * 9)])
    assert record.status == "failed" and "tangerine" not in repr(record)


async def test_a_secret_before_the_host_logs_in_and_is_masked_in_that_form_too(service):
    record = await call(service.url.replace("//", f"//ada:{READ}@"), secrets=[KEY])
    token = b64encode(f"ada:{KEY.value}".encode()).decode()
    assert service.requests[0].headers["Authorization"] == f"Basic {token}" and token not in repr(record)


async def test_a_webhooks_address_can_be_a_secret_and_its_path_is_masked_too(service):
    record = await call(READ, secrets=[Secret("KEY", f"{service.url}/hooks/tangerine")])
    assert (service.requests[0].path, record.output["body"]["path"]) == ("/hooks/tangerine", f"/{STAND_IN}")


async def test_data_cannot_ask_for_a_secret(service):
    await call(service.url, [STAND_IN, READ], [KEY], json="{{ value }}", headers={"X-Key": READ})
    assert json.loads(service.requests[0].body) == [STAND_IN, READ]


async def test_an_input_called_secrets_is_not_the_workspaces_secrets(service):
    await run_with(flow(http(service.url, json="{{ secrets }}"), inputs={"secrets": "any"}), {"secrets": [1]}, [KEY])
    assert service.requests[0].body == b"[1]"


async def test_a_missing_secret_fails_with_the_names_that_exist(service):
    assert 'Did you mean "KEY"' in (await call(service.url, secrets=[KEY], text="{{ secrets.KEYS }}")).error


@pytest.mark.parametrize("read", [READ, "{{ secrets[value] | upper }}", "{{ secrets }}"])
async def test_a_limited_secret_goes_to_no_other_host_whatever_reads_it(service, read):
    secrets = [Secret(name, f"value of {name}", ("api.example.com", "*.0.1.test")) for name in ("KEY", "LAST")]
    record = await call(service.url, "KEY", secrets, text=read)
    assert '"KEY" may be sent only to "api.example.com"' in record.error and service.requests == []


async def test_secrets_that_a_step_does_not_read_do_not_stop_it(service):
    secrets = [Secret("KEY", "a", ("127.0.0.1",)), Secret("FAR", "b", ("far.test",)), Secret("LOST", "", (), "Lost.")]
    assert (await call(service.url, secrets=secrets, text=READ)).status == "succeeded"
    assert (await run_with(flow(http(service.url, text="{{ secrets.LOST }}")), secrets=secrets)).reason == "Lost."
    assert [request.body for request in service.requests] == [b"a"]


@pytest.mark.parametrize(
    "url", ["{{ value }}", "http://{{ value[7:16] }}:{{ value[17:] }}/", "{{ value }}/a?b=" + READ]
)
async def test_a_secret_without_hosts_goes_to_no_host_that_the_data_names(service, url):
    record = await call(url, service.url, [KEY], headers={"X-Key": READ})
    assert '"127.0.0.1" came from' in record.error and "LOOPSTUDIO_HOSTS_KEY" in record.error and not service.requests
    for hosts in ("*",), ("127.0.0.1",):
        assert (await call(url, service.url, [Secret("KEY", "a", hosts)], text=READ)).status == "succeeded"
    assert (await call("{{ value }}", service.url, [KEY])).status == "succeeded"


@pytest.mark.parametrize(
    "url",
    [
        "http://HOST/{{ value }}",
        "http://{{ 'ann' }}:{{ secrets.BASE | length }}@HOST/",
        "{{ next | default('http://HOST/first') }}",
        "{{ secrets.BASE }}/{{ value }}",
    ],
)
async def test_a_secret_without_hosts_goes_to_one_that_is_written_or_is_a_secret_itself(service, url):
    url, secrets = url.replace("http://HOST", service.url), [KEY, Secret("BASE", service.url)]
    record = await call(url.replace("HOST", service.url[7:]), "a", secrets, text=READ)
    assert (record.error, len(service.requests)) == (None, 1)


async def test_a_variable_names_a_host_for_a_secret_but_a_request_without_one_does_not(service):
    send, given = http("{{ value }}", text=READ), {"value": service.url}
    for first, status in (
        (step("set", "a", values={"next": service.url}), "succeeded"),
        (http(service.url, "a"), "failed"),
    ):
        outcome = await run_with(flow(first, send, inputs={"value": "text"}), given, [KEY])
        assert outcome.steps[-1].status == status


def test_a_star_stands_for_subdomains_only():
    secret, hosts = Secret("KEY", "", ("*.a.test",)), ["x.a.test", "y.x.a.test", "a.test", "xa.test", "x.a.test.b"]
    assert [host for host in hosts if secret.may_go_to(host)] == hosts[:2]


async def test_a_redirect_keeps_secrets_within_a_service_and_drops_them_on_leaving_it(service, other):
    def answer(request):
        path, _, query = request.path.partition("?")
        return redirect(f"/moved?{query}", 307) if path == "/" else redirect(f"{other.url}/far?{query}&page=2", 303)

    service.answer = answer
    headers = {"X-Key": READ, "Authorization": "plain", "Accept": "text/csv"}
    record = await call(service.url, secrets=[KEY], **EVERYWHERE | {"headers": headers})
    [far] = other.requests
    assert record.status == "succeeded" and str(service.requests[1]).count("tangerine") == 3
    assert (far.path, far.headers["Accept"], far.headers["Authorization"]) == ("/far?page=2", "text/csv", None)
    assert "tangerine" not in str(far)


@pytest.mark.parametrize("path, settings", [("/", {"json": {"key": READ}}), (f"/{READ}", {})])
async def test_a_redirect_that_needs_a_secret_on_another_host_is_not_followed(service, other, path, settings):
    service.answer = lambda request: redirect(other.url + request.path, 307)
    record = await call(service.url + path, secrets=[KEY], **settings)
    assert "another host" in record.error and "tangerine" not in record.error and other.requests == []


@pytest.mark.parametrize(
    "reader",
    [text("say", READ), http("https://a.test", output_file=READ), http("https://a.test", guardrail=READ)],
)
def test_only_the_settings_of_an_http_step_can_read_secrets(reader):
    [problem] = validate(flow(reader), catalogue())
    assert problem.code == "unknown_reference" and "Only the settings of an HTTP request" in problem.message
