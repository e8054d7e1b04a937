"""`sent` is said only of the mail that a row would send now, none goes twice in silence, and a person settles doubt."""

import random
from collections import Counter
from itertools import count

import pytest

from runtime.usage import Caps
from studio.execution.starting.run_requests import record
from studio.flows.models import Flow
from studio.trials.launching import full_request
from tests.flows import ask, each, flow, llm, loop, step, subflow
from tests.mail_server import KEEP_AND_HANG_UP
from tests.web_service import Answer, WebService

SENT, EARLIER, HELD = "sent", "sent earlier in other words", "held"
BY_INVOICE, BY_CUSTOMER = "{{ item.invoice }}", "{{ item.name }}"
SUBJECT = "{{ item.invoice }} {{ item.amount }}"


def sheet(*rows, **cells):
    """Each row is a name, an invoice and perhaps an amount."""
    parts = ([*row.split(), "10"][:3] for row in rows)
    return [
        {"name": name, "email": f"{name.lower()}@example.org", "invoice": invoice, "amount": amount} | cells
        for name, invoice, amount in parts
    ]


def email(id="send", **settings):
    return step("email", id, **{"to": "{{ item.email }}", "subject": SUBJECT, "body": "Please pay"} | settings)


def reminders(key=None, *before, edges=None, **settings):
    more = {name: value for name, value in {"key": key, "edges": edges}.items() if value}
    return each(*before, email(**settings), on_error="continue", **more)


def reviewed(prompt, id="send"):
    gate = ask("gate", "Send?", suggestion="{{ draft }}", exits=["approve", "reject"])
    wires = ["each:body -> draft", "draft -> gate", f"gate:approve -> {id}", f"{id} -> each", "gate:reject -> each"]
    return reminders(None, llm("draft", prompt), gate, edges=wires, id=id, subject="{{ draft }}")


def mail_in(row):
    return row if "status" in row else [*row.values()][-1]


class Office:
    """Runs a flow over one sheet after another."""

    def __init__(self, commands, smtp, editor):
        self.commands, self.smtp, self.editor, self._seen = commands, smtp, editor, 0

    def run(self, document, rows, **inputs):
        return self.ended(self.commands.run(document, {"rows": rows} | inputs, "--reuse"))

    def run_all(self, document, rows, *, afresh=False):
        kept = Flow.objects.get()
        kept.draft = document
        run = record(full_request(kept, {"rows": rows}, Caps(), afresh=afresh)[0], kept)
        type(run).objects.filter(pk=run.pk).update(status="paused")
        return self.ended(self.commands.json("resume", run.pk))

    def retry(self, rows=None, document=None, *options):
        return self.ended(self.commands.retry(self.last, document, rows and {"rows": rows}, *options))

    def ended(self, run):
        """Approves what is asked, and gives each row's status."""
        while run["status"] == "waiting":
            run = self.commands.json("answer", run["id"], "--approve", "--ask", run["asks"][0]["id"])
        self.last, errors = run, {it["index"]: it["error"] for it in run["variables"]["loop_errors"]}
        assert all("was not sent" in error for error in errors.values()), errors
        self.mails = [None if index in errors else mail_in(row) for index, row in enumerate(run["output"])]
        return [mail["status"] if mail else HELD for mail in self.mails]

    def went(self):
        """Since it was last asked: each mail's recipients and subject."""
        new, self._seen = self.smtp.received[self._seen :], len(self.smtp.received)
        return sorted(f"{'+'.join(to.split('@')[0] for to in it.recipients)} {it.message['Subject']}" for it in new)

    def in_doubt(self):
        return self.editor.get(f"/api/runs/{self.last['id']}/unconfirmed-mails/").json()

    def settle(self, *message_ids, arrived):
        body = {"message_ids": message_ids, "arrived": arrived}
        assert self.editor.post(f"/api/runs/{self.last['id']}/unconfirmed-mails/", body).status_code == 204


@pytest.fixture
def service(monkeypatch):
    with WebService() as service:
        monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", service.url.removeprefix("http://"), prepend=",")
        yield service


@pytest.fixture
def office(mailer, smtp, editor):
    return Office(mailer, smtp, editor)


def test_a_new_row_in_a_retry_never_takes_the_mail_of_another(office):
    office.run(reminders(), rows := sheet("Ann I1", "Ann I2", "Bo I3"))
    office.went()
    renamed = [row | {"name": "Anne"} for row in sheet("Ann I7", "Ann I1", "Ann I2")] + rows[2:]
    assert office.retry(renamed) == [HELD, HELD, HELD, SENT]
    assert office.run(reminders(), renamed) == [HELD, HELD, HELD, SENT] and office.went() == []
    new, *known = office.in_doubt()
    assert [mail["earlier_subject"] for mail in known] == ["I1 10", "I2 10"] and new["is_held"]
    assert office.retry(None, None, "--send-again", new["message_id"], "--arrived", "all") == [SENT] * 4
    assert office.went() == ["ann I7 10"] and office.mails[0]["message_id"] == new["message_id"]
    assert [mail["subject"] for mail in office.mails] == ["I7 10", "I1 10", "I2 10", "I3 10"]
    assert office.run(reminders(), renamed) == [SENT] * 4 and office.went() == []


@pytest.mark.parametrize("subject", [SUBJECT, "Reminder"])
@pytest.mark.parametrize(("key", "status"), [(None, HELD), (BY_INVOICE, SENT)])
def test_only_a_key_tells_a_row_from_the_one_that_it_replaces(office, key, status, subject):
    office.run(reminders(key, subject=subject), sheet("Ann I1"))
    assert office.retry(sheet("Ann I9")) == [status]
    assert len(office.went()) == 1 + (status == SENT)


def test_the_estimate_of_a_retry_counts_the_mails_that_a_person_has_let_go(office):
    office.run(reminders(), sheet("Ann I1", "Bo I2", "Cy I3", note=""))
    assert office.run(reminders(), sheet("Ann I1", "Bo I2", "Cy I3", note="Rang")) == [HELD] * 3
    office.settle(office.in_doubt()[0]["message_id"], arrived=False)
    estimate = office.editor.post(f"/api/runs/{office.last['id']}/retry/", {"dry_run": True}).json()
    assert [each["mail"]["count"] for each in estimate["changes"]] == [1]


def test_rows_with_one_key_may_move_come_and_go_at_no_cost(office, model, service):
    post = step("http", "post", method="POST", url=f"{service.url}/{{{{ item.invoice }}}}")
    document = reminders(BY_CUSTOMER, llm("draft", "Remind of {{ item.invoice }}"), post, body="{{ draft }}")
    weeks = ["I1 I2", "I2 I1", "I3 I2 I1", "I1 I3", "I3", "I4 I3"]
    # Only among three rows or more is a date that they all share taken for the export's.
    others = "Bo I8", "Cy I9"
    for day, (invoices, new) in enumerate(zip(weeks, [4, 0, 1, 0, 0, 1], strict=True), 1):
        rows = sheet(*(f"Ann {invoice}" for invoice in invoices.split()), *others, exported=f"2027-01-0{day}")
        assert set(office.run(document, rows)) == {SENT}
        assert (len(office.went()), office.last["new_rows"]["new"]) == (new, new)
    assert len(model.prompts) == len(service.requests) == 6
    office.run(document, sheet("Ann I3", "Ann I3", "Ann I4", *others))
    assert (office.went(), office.last["new_rows"]["new"], len(service.requests)) == (["ann I3 10"], 1, 7)


@pytest.mark.parametrize("id", ["send", "another"])
def test_an_approved_draft_never_passes_for_the_mail_that_went_before_it(office, id):
    office.run(reviewed("Greet {{ item.name }}"), rows := sheet("Ann I1", "Bo I2"))
    assert len(office.went()) == 2
    assert office.run(reviewed("Thank {{ item.name }}", id), rows) == [HELD, HELD] and office.went() == []
    ann, bo = office.in_doubt()
    office.settle(ann["message_id"], arrived=True)
    office.settle("all", arrived=False)
    assert office.retry() == [EARLIER, SENT] and office.went() == [f"bo {bo['subject']}"]
    assert office.mails[0]["subject"] == ann["earlier_subject"] != ann["subject"]


def test_run_all_goes_on_with_the_campaign_that_was_started_afresh(office):
    office.run(reminders(), rows := sheet("Ann I1", "Bo I2"))
    office.went()
    start = office.run_all
    assert start(reminders(body="News"), rows, afresh=False) == [EARLIER] * 2
    start(reminders(body="News"), rows[:1], afresh=True)
    assert start(reminders(body="News"), rows, afresh=False) == [SENT] * 2 == office.retry()
    assert office.went() == ["ann I1 10", "bo I2 10"]
    assert office.run(reminders(), rows) == [SENT] * 2 and office.went() == []


def test_only_start_afresh_begins_a_campaign_and_only_for_the_editor(office):
    document, rows = reminders(BY_INVOICE), sheet("Ann I1", "Bo I2")
    office.run(document, rows)
    office.commands.run(document, {"rows": sheet("Zed I9")})
    assert len(office.went()) == 3
    assert office.run_all(document, rows) == [SENT] * 2 and office.went() == []
    office.run_all(document, rows[:1], afresh=True)
    assert office.run(document, rows) == [SENT] * 2 and office.went() == ["ann I1 10"]
    office.commands.run(document, {"rows": sheet("Zed I9")})
    assert office.run_all(document, rows) == [SENT] * 2 and office.went() == ["bo I2 10", "zed I9 10"]


def test_an_address_that_has_not_had_the_mail_gets_it_and_no_other_does(office):
    document = reminders(BY_INVOICE, to="{{ item.email }}, accounts@example.org", cc="boss@example.org")
    office.run(document, sheet("Ann I1", email="nan@example.org"))
    assert office.retry(sheet("Ann I1")) == [SENT] == office.run(document, sheet("Ann I1"))
    assert office.went() == ["ann I1 10", "nan+accounts+boss I1 10"]


def test_a_later_run_mails_a_row_with_a_key_when_cells_that_its_mail_is_made_from_have_changed(office):
    def week(day, amount, body):
        return office.run(reminders(BY_INVOICE, body=body), sheet(f"Ann I1 {amount}", exported=day)), office.went()

    assert week(1, 10, "Pay") == ([SENT], ["ann I1 10"])
    assert week(1, 10, "Pay.") == week(2, 10, "Pay.") == ([EARLIER], [])
    assert office.mails[0]["body"] == "Pay"
    assert (office.retry(sheet("Ann I1 20")), office.went()) == ([EARLIER], [])
    assert week(3, 20, "Pay") == ([SENT], ["ann I1 20"])
    assert week(4, 10, "Pay") == ([HELD], [])
    assert (office.retry(None, None, "--send-again", "all"), office.went()) == ([SENT], ["ann I1 10"])
    assert week(5, 10, "Pay") == ([SENT], [])


def test_cells_reach_a_mail_through_an_earlier_loop_and_into_a_child_flow(office):
    office.commands.publish("Mailer", flow(email(), inputs={"item": "any"}))
    by_child = each(subflow("child", "Mailer", item="{{ item }}"), key=BY_INVOICE, on_error="continue")
    later = loop("later", "{{ each }}", email(subject="{{ item.draft }}"), key=BY_INVOICE, on_error="continue")
    in_two_loops = each(llm("draft", SUBJECT), collect="row", key=BY_INVOICE, then=[later])
    for name, document in {"By child": by_child, "In two loops": in_two_loops}.items():
        for day, (amount, mails) in enumerate([(10, 1), (10, 0), (20, 1)]):
            assert office.run(document | {"name": name}, sheet(f"Ann I1 {amount}", exported=day)) == [SENT]
            assert len(office.went()) == mails


@pytest.mark.parametrize("body", ["Please pay", "{{ item }}"])
def test_a_row_without_a_key_is_known_through_trivial_changes(office, body):
    rows, document = sheet("Ann I1", "Ann I2", "Bo I3", exported="2027-01-01"), reminders(body=body)
    office.run(document, rows)
    office.went()
    changes = [
        lambda row: row | {"exported": "2027-01-08"},
        lambda row: row | {"name": row["name"] + " ", "email": row["email"].upper()},
        lambda row: row | {"notes": ""},
        lambda row: {name.replace("name", "customer"): cell for name, cell in row.items()},
    ]
    # A date that the mail holds may be news.
    for change in changes["{{" in body :]:
        rows = list(map(change, rows))
        assert set(office.run(document, rows)) == {EARLIER if "{{" in body else SENT}
    assert office.went() == [] == office.in_doubt()
    office.run(reminders(BY_INVOICE, body=body), [row | {"exported": "2027-01-15", "notes": "Rang"} for row in rows])
    assert len(office.went()) == (3 if "{{" in body else 0) and office.in_doubt() == []


@pytest.mark.parametrize("key", [None, BY_INVOICE])
def test_a_later_run_mails_a_changed_input_and_not_an_edit(office, key):
    def run(month, body="Pay", note="a"):
        document = reminders(key, subject="Statement {{ month }}", body=body)
        document["nodes"][0]["config"]["inputs"] |= {"month": {"type": "text"}, "note": {"type": "text"}}
        return office.run(document, sheet("Ann I1"), month=month, note=note), office.went()

    assert run("Jan") == ([SENT], ["ann Statement Jan"])
    assert run("Jan", "Pay.", "b") == run("Jan", "Pay {{ note }}", "b") == ([EARLIER], [])
    assert run("Feb") == ([SENT], ["ann Statement Feb"])


@pytest.mark.parametrize("in_two_loops", [False, True])
def test_a_later_run_mails_a_fetched_value_that_has_changed(office, service, in_two_loops):
    def run(balance, body="Pay", time=0):
        service.answer = lambda _: Answer({"n": balance, "time": time}, headers={"X-Body": body})
        get = step("http", "get", url=service.url)
        later = loop("later", "{{ each }}", email(subject="{{ item.get.body.n }}", body=body), on_error="continue")
        in_one = reminders(BY_INVOICE, get, subject="{{ get.body.n }}", body=body)
        document = each(get, collect="row", then=[later]) if in_two_loops else in_one
        return office.run(document, sheet("Ann I1")), office.went()

    assert run(10) == ([SENT], ["ann 10"])
    assert run(10, "Pay.") == ([EARLIER], [])
    assert run(99, "Pay.") == ([SENT], ["ann 99"])
    assert run(99, "Pay!", time=1) == ([HELD], [])


@pytest.mark.parametrize("key", [None, BY_INVOICE])
def test_a_person_says_whether_a_shared_date_in_the_whole_item_is_news(office, key):
    document, rows = reminders(key, body="{{ item }}"), ["Ann I1", "Bo I2", "Cy I3"]
    office.run(document, sheet(*rows, due="2027-01-31"))
    office.went()
    assert office.run(document, sheet(*rows, due="2027-02-28")) == [HELD] * 3 and office.went() == []
    assert '"due"' in office.in_doubt()[0]["reason"]
    office.settle(office.in_doubt()[0]["message_id"], arrived=False)
    office.settle("all", arrived=True)
    assert office.run(document, sheet(*rows, due="2027-02-28")) == [SENT, EARLIER, EARLIER]
    assert office.went() == ["ann I1 10"]
    for due in "2027-03-31", "2027-04-30":
        assert office.run(document, sheet(*rows[:2], due=due)) == [HELD] * 2 and office.went() == []
        office.settle("all", arrived=True)


@pytest.mark.parametrize("key", [None, BY_INVOICE])
def test_a_person_says_whether_other_inputs_of_a_child_for_the_same_row_are_news(office, key):
    office.commands.publish("Mailer", flow(email(body="{{ draft }}"), inputs={"item": "any", "draft": "any"}))

    def run(prompt):
        child = subflow("child", "Mailer", item="{{ item }}", draft="{{ draft }}")
        document = each(llm("draft", prompt), child, on_error="continue", **{"key": key} if key else {})
        return office.run(document, sheet("Ann I1")), office.went()

    assert run("Greet") == ([SENT], ["ann I1 10"])
    assert run("Thank") == ([HELD], []) and '"draft"' in office.in_doubt()[0]["reason"]


def test_a_person_says_whether_a_step_that_replaces_another_sends(office):
    office.run(reminders(), rows := sheet("Ann I1"))
    office.went()
    assert office.run(reminders(body="Pay"), rows) == [EARLIER] == office.run(reminders(body="Pay", id="post"), rows)
    thanks = reminders(id="thanks", subject="Thanks")
    assert office.retry(None, thanks) == [EARLIER] and office.run(thanks, rows) == [HELD]
    assert office.retry(None, None, "--send-again", "all") == [SENT] and office.went() == ["ann Thanks"]


def test_a_corrected_cc_gets_the_mail(office):
    document = reminders(BY_INVOICE, cc="{{ item.cc }}")
    for cc in "bos", "boss", "boss":
        assert office.run(document, sheet("Ann I1", cc=f"{cc}@example.org")) == [SENT]
    assert office.went() == ["ann+bos I1 10", "boss I1 10"]
    assert office.retry(sheet("Ann I1 20", cc="cy@example.org")) == [HELD] and office.went() == []


def test_an_unanswered_mail_holds_the_row_that_takes_its_rows_place(office, smtp):
    smtp.script("DATA", KEEP_AND_HANG_UP)
    office.commands.run(reminders(), {"rows": sheet("Ann I1 10")})
    assert office.run(reminders(), sheet("Ann I1 20", "Bo I2")) == [HELD, SENT]
    assert office.went() == ["ann I1 10", "bo I2 10"] and "never answered" in office.in_doubt()[0]["reason"]
    assert office.retry(None, None, "--send-again", "all") == [SENT] * 2 and office.went() == ["ann I1 20"]


def test_do_not_send_holds_for_later_changes_in_the_same_unread_columns(office):
    def week(days, note="", amount=10, **settings):
        return office.run(reminders(**settings), sheet(f"Ann I1 {amount}", days=days, note=note)), office.went()

    week(3)
    assert week(10) == ([HELD], [])
    assert 'differ in "days". Give the loop a key' in office.last["variables"]["loop_errors"][0]["error"]
    office.settle("all", arrived=True)
    assert week(17) == week(24) == ([SENT], [])
    assert week(31, "Rang") == ([HELD], [])
    office.settle("all", arrived=True)
    assert week(38, "Wrote") == ([SENT], [])
    assert week(45, body="{{ item.days }} days") == ([SENT], ["ann I1 10"])
    assert week(52, amount=20) == ([SENT], ["ann I1 20"])


def test_the_retry_of_an_old_run_does_not_make_its_mail_the_latest(office):
    document = reminders(BY_INVOICE)
    office.run(document, sheet("Ann I1 10"))
    first = office.last
    office.run(document, sheet("Ann I1 20"))
    assert office.ended(office.commands.retry(first, None, None)) == [SENT] == office.run(document, sheet("Ann I1 20"))
    assert office.went() == ["ann I1 10", "ann I1 20"]


def test_a_row_whose_cells_were_edited_is_the_same_row(office):
    office.run(reminders(), sheet("Ann I1", "Ann I2", "Bo I3"))
    office.went()
    for index, name, text in (0, "amount", "20"), (1, "name", "Anne"), (2, "email", "bob@example.org"):
        address = f"/api/runs/{office.last['id']}/edit/?loop=each&index={index}"
        assert office.editor.patch(address, {"cells": [{"name": name, "text": text}]}).status_code == 200
    assert office.retry() == [EARLIER, SENT, SENT] and office.went() == ["bob I3 10"]


def test_many_rows_with_one_address_each_find_their_own_mail(office):
    rows = sheet(*(f"Ann I{number}" for number in range(45)))
    office.run(reminders(), rows)
    assert office.run(reminders(body="Pay"), [row | {"notes": ""} for row in rows[::-1]]) == [EARLIER] * 45
    assert [mail["subject"].split()[0] for mail in office.mails] == [row["invoice"] for row in rows[::-1]]


class History:
    """A sheet that changes at random, and what has gone for its invoices."""

    def __init__(self, seed):
        self.random, self._numbers, self.day, self.body = random.Random(seed), count(), 1, "Pay"
        self.rows, self.removed = [self._new_row() for _ in range(4)], []

    def _new_row(self):
        return sheet(f"{self.random.choice(['Ann', 'Ann', 'Bo', 'Cy'])} I{next(self._numbers)}", note="")[0]

    def change(self):
        choose, rows = self.random.choice, self.rows
        for change in self.random.sample(["add", "remove", "restore", "move", "amount", "note", "date", "body"], 3):
            if change == "add" or (change == "restore" and self.removed):
                rows.insert(
                    self.random.randint(0, len(rows)), self._new_row() if change == "add" else self.removed.pop()
                )
            elif change == "remove" and len(rows) > 1:
                self.removed.append(rows.pop(self.random.randrange(len(rows))))
            elif change == "move":
                self.random.shuffle(rows)
            elif change in ("amount", "note"):
                choose(rows)[change] = choose(["10", "20", "30"])
            self.day += change == "date"
            self.body += "." * (change == "body")

    def export(self):
        return [row | {"exported": f"2027-01-{self.day:02}"} for row in self.rows]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("key", [None, BY_INVOICE, BY_CUSTOMER])
def test_no_history_of_a_sheet_repeats_a_mail_in_silence_or_calls_another_one_sent(office, smtp, key, seed):
    history, went, allowed, of_job, seen = History(f"{key} {seed}"), Counter(), Counter(), set(), set()
    for number in range(12):
        rows, document = history.export(), reminders(key, body=history.body)
        is_retry = number and history.random.random() < 0.4
        statuses = office.retry(rows, document) if is_retry else office.run(document, rows)
        new, of_job = [mail.partition(" ")[2] for mail in office.went()], of_job if is_retry else set()
        went.update(new)
        assert all(times <= 1 + allowed[subject] for subject, times in went.items())
        assert all(allowed[subject] or subject.split()[0] not in of_job for subject in new)

        received = {mail.message["Message-ID"]: mail for mail in smtp.received}
        given = [mail["message_id"] for mail in office.mails if mail]
        assert len(set(given)) == len(given)
        for row, status, mail in zip(rows, statuses, office.mails, strict=True):
            would_send = [row["email"]], f"{row['invoice']} {row['amount']}", history.body
            if not is_retry and row["invoice"] not in seen:
                assert status == SENT
            if status == HELD:
                assert key != BY_INVOICE or went[would_send[1]]
                continue
            real = received[mail["message_id"]]
            has_gone = real.recipients, real.message["Subject"], real.message.get_content().strip()
            assert (has_gone == would_send) is (status == SENT)
            is_own = has_gone[1].split()[0] == row["invoice"]
            # A customer's only row is the customer's row, whichever invoice it holds.
            is_only_row = key == BY_CUSTOMER and [each["name"] for each in rows].count(row["name"]) == 1
            assert is_own or is_only_row
            of_job.add(has_gone[1].split()[0])
        seen.update(row["invoice"] for row in rows)

        doubts = office.in_doubt()
        assert len(doubts) == statuses.count(HELD)
        for doubt in doubts:
            if history.random.random() < 0.5:
                office.settle(doubt["message_id"], arrived=False)
                allowed[doubt["subject"]] += 1
        history.change()
