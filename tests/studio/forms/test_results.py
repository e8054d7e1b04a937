"""What a runner is told of a run and gets from it, and all that they must not."""

import io
import json
from zipfile import ZipFile

import pytest

from studio.runs import causes
from studio.runs.models import Run
from tests.flows import ask, assign, each, flow, llm, loop, output, step, subflow, text
from tests.model_server import Reply
from tests.studio.forms.conftest import upload

SECRET = "TRADE-SECRET"
SAY = llm("say", SECRET + " {{ item.message }}", max_retries=0)
MINE = "name,message\nAda,hello\nBo,bad\n"
REFUSED = "The AI model's service did not accept it."
NO_NUMBER = "A cell is empty or holds something unexpected, such as words where a number or a date is needed."


@pytest.fixture(autouse=True)
def quoting_model(model):
    """Its errors quote the prompt."""
    model.answer = lambda prompt: Reply(400, f"Cannot do {prompt}") if "bad" in prompt else "fine"


def over(*steps, **inputs):
    return flow(*steps, inputs={"rows": "list"} | inputs)


def all_given(form, run):
    parts = [json.dumps(run), form.runner.get(f"{form.address}runs/").text]
    for each_ in run["downloads"]:
        format = "csv" if "csv" in each_["formats"] else "md"
        parts.append(form.download(run, key=each_["key"], format=format).decode())
    return "\n".join(parts)


def failures(run):
    return [(each["message"], each["count"], each["noun"], each["rows"]) for each in run["failures"]]


SHEET = "Orders of May\n\nname,message,n\nAda,hello,1\nBo,bad,2\n\nCy,hi,many\nDi,bad too,4\n"
DOUBLE = text("twice", "{{ item.n * 2 }}")


@pytest.mark.parametrize("is_sorted", [False, True])
def test_failures_are_grouped_in_plain_words_under_the_sheets_own_row_numbers(form_of, is_sorted):
    sorting = [step("sort", "list", items="{{ rows }}", by="{{ item.name }}", descending=True)] * is_sorted
    body = loop("each", "{{ list }}" if is_sorted else "{{ rows }}", DOUBLE, SAY, on_error="continue")
    form = form_of(over(*sorting, body))
    run = form.run(form.entries(SHEET))
    assert failures(run) == [(REFUSED, 2, "row", ["5", "8"]), (NO_NUMBER, 1, "row", ["7"])]
    assert (run["status"], run["progress"], run["can_retry"]) == ("partial", {"total": 4, "done": 1, "failed": 3}, True)
    assert {row[0]: row[-1] for row in form.sheet(run)[1:]} == {
        "Ada": "",
        "Bo": REFUSED,
        "Cy": NO_NUMBER,
        "Di": REFUSED,
    }
    assert "incomplete" in form.file_name and SECRET not in all_given(form, run)


def test_batches_documents_and_list_steps_name_their_rows_too(form_of):
    in_pairs = form_of(each(llm("say", "{{ item }}", max_retries=0), batch_size=3, on_error="continue"))
    run = in_pairs.run(in_pairs.entries("name,message\nA,x\nB,x\nC,x\nD,bad\nE,x\n"))
    assert failures(run) == [(REFUSED, 2, "row", ["5", "6"])] and run["progress"] == {
        "total": 5,
        "done": 3,
        "failed": 2,
    }

    reading = form_of(each(llm("say", "{{ item.text }}", max_retries=0), on_error="continue"))
    files = [upload("a.txt", "good"), upload("b.txt", "bad"), upload("c.txt", "bad too")]
    sent = reading.runner.post(f"{reading.address}files/", {"file": files, "leave_out": ["c.txt"]}, format="multipart")
    run = reading.run({"files": {"rows": {"key": sent.json()["key"]}}})
    assert failures(run) == [(REFUSED, 1, "document", ["b.txt"])]

    filtering = form_of(over(step("filter", "kept", items="{{ rows }}", **{"if": "{{ item.n * 2 > 1 }}"})))
    run = filtering.run(filtering.entries(SHEET))
    assert failures(run) == [(NO_NUMBER, 1, "row", ["7"])] and run["downloads"] == []
    assert run["message"] == f"The run stopped at an error. {NO_NUMBER} If it fails again, ask user0."


PROMPT, ASKING = text("prompt", SECRET + " {{ item.message }}"), llm("say", "{{ prompt }}", max_retries=0)
BUILD = step(
    "code", "prompt", source=f'def main(row):\n    return "{SECRET} " + row["message"]', inputs={"row": "{{ item }}"}
)
FOLLOWING = llm("say", "Follow {{ rubric }} for {{ item.message }}", max_retries=0)


def python(body, **inputs):
    return step("code", "rubric", source=f"def main({', '.join(inputs)}):\n    {body}", inputs=inputs)


GOING_ON = {"on_error": "continue"}
ROWS = loop("each", "{{ rows }}", PROMPT, ASKING, collect="row", **GOING_ON)
WORKINGS = {
    "a prompt from a Text step": each(PROMPT, ASKING, **GOING_ON),
    "a prompt from Python": each(BUILD, ASKING, **GOING_ON),
    "a rubric from Python": each(python(f"return '{SECRET}'"), FOLLOWING, **GOING_ON),
    "a rubric that Python fills in": each(
        python(f"return f'By the {SECRET}, judge {{name}}'", name="{{ item.name }}"), FOLLOWING, **GOING_ON
    ),
    "a prompt in parts": each(
        assign("keep", opening=SECRET), text("prompt", "{{ opening }} {{ item.message }}"), ASKING, **GOING_ON
    ),
    "an inner loop": each(loop("inner", 1, PROMPT, ASKING), **GOING_ON),
    "a later loop": over(ROWS, loop("again", "{{ each }}", text("copy", '{{ item.say | default("") }}'))),
    "prompts from an earlier loop": over(
        loop("write", "{{ rows }}", PROMPT, collect="row"),
        loop("each", "{{ write }}", llm("say", "{{ item.prompt }}", max_retries=0), **GOING_ON),
    ),
    "a list of the rows": over(ROWS, step("dedupe", "distinct", items="{{ each }}")),
    "groups": over(ROWS, step("group", "groups", items="{{ each }}", by="{{ item.name }}")),
    "rows through Python": over(
        ROWS,
        step(
            "code",
            "same",
            source="def main(rows):\n    return [{'of': r} for r in rows]",
            inputs={"rows": "{{ each }}"},
        ),
    ),
    "an object with the errors": over(
        ROWS, output({"rows": "{{ each }}", "errors": "{{ loop_errors }}", "first": "{{ each | first }}"})
    ),
    "a fallback": each(llm("say", SECRET + " {{ item.message }}", max_retries=0, fallback="none")),
    "a child flow": each(subflow("call", "Child", rows=["{{ item }}"]), **GOING_ON),
    "a fixed input": over(
        loop("each", "{{ rows }}", assign("keep", token="{{ fixed }}"), SAY, **GOING_ON), fixed="text"
    ),
    "a loop that stops": each(PROMPT, ASKING),
}


@pytest.mark.parametrize("name", WORKINGS)
def test_nothing_that_a_runner_gets_holds_the_flows_workings(form_of, commands, name):
    commands.publish("Child", each(PROMPT, ASKING))
    form = form_of(WORKINGS[name], inputs={"fixed": SECRET} if name == "a fixed input" else {})
    run = form.run(form.entries(MINE))
    given = all_given(form, run)
    assert "fine" in given and "Ada" in given and SECRET not in given


def test_what_python_works_out_of_a_row_stays_a_result_though_a_prompt_has_it(form_of):
    form = form_of(each(python("print('Two words ' + name); return name.upper()", name="{{ item.name }}"), FOLLOWING))
    assert "ADA" in form.sheet(form.run(form.entries("name,message\nAda,hello\n")))[1]


QUESTIONS = [{"name": "Ada", "topic": "Tea", "prompt": f"{SECRET} first", "rubric": f"Judge it by the {SECRET}"}]
QUESTION = llm("say", "{{ item.prompt }} on {{ item.topic }}: {{ item.rubric }} {{ rows }}")
JOINED = step(
    "lookup", "joined", items="{{ rows }}", by="{{ item.name }}", table="{{ fixed }}", table_by="{{ item.name }}"
)


@pytest.mark.parametrize(
    ("steps", "fixed"),
    [
        ([loop("each", "{{ fixed }}", QUESTION)], QUESTIONS),
        ([loop("each", "{{ fixed }}", QUESTION, collect="row"), step("dedupe", "all", items="{{ each }}")], QUESTIONS),
        ([JOINED, loop("each", "{{ joined }}", QUESTION)], QUESTIONS),
        ([loop("each", "{{ fixed }}", llm("say", "{{ item }} {{ rows }}"))], [f"Judge it by the {SECRET}"]),
    ],
)
def test_the_prompts_in_a_fixed_list_are_left_out_and_its_other_columns_stay(form_of, steps, fixed):
    form = form_of(over(*steps, fixed="list"), inputs={"fixed": fixed})
    given = all_given(form, form.run(form.entries("name,message\nAda,hello\n")))
    assert "fine" in given and SECRET not in given and ("Tea" in given) == (fixed is QUESTIONS)


def test_rows_that_were_dropped_or_found_no_match_are_counted_and_named(form_of):
    kept = step("filter", "kept", items="{{ joined }}", **{"if": "{{ item.message == 'hi' }}"})
    authors = step("filter", "authors", items="{{ fixed }}", **{"if": "{{ item.name == '' }}"})
    form = form_of(over(JOINED, authors, kept, fixed="list"), inputs={"fixed": [*QUESTIONS, {"name": "Cy"}]})
    assert form.send(SHEET).json()["row_numbers"] == [4, 5, 7, 8]
    run = form.run(form.entries(SHEET))
    assert [(each["message"][:8], each["count"], each["rows"]) for each in run["set_aside"]] == [
        ("No match", 2, ["5", "8"]),
        ("Left out", 3, []),
    ]


def test_a_loop_that_ends_early_says_what_it_left(form_of):
    form = form_of(each(text("say", "{{ item.name }}"), until="{{ say == 'Ada' }}"))
    assert form.run(form.entries(SHEET))["message"].endswith("before the end, so it left 3 rows out.")


def test_a_row_is_named_once_and_also_if_it_is_only_partly_done(form_of):
    for name, said in ("a fallback", causes.PARTLY), ("a later loop", REFUSED):
        form = form_of(WORKINGS[name])
        assert failures(form.run(form.entries(MINE))) == [(said, 1, "row", ["3"])]


def test_the_download_has_the_authors_columns_and_the_texts_that_are_results(form_of):
    letter = text("letter", "Dear {{ item.name }}: {{ say }}")
    chosen = {"each": {"shown": {"item.message": False, "step.prompt": True}, "names": {"step.say": "Reply"}}}
    form = form_of(each(PROMPT, ASKING, letter) | {"columns": chosen})
    run = form.run(form.entries("name,message\nAda,hello\n"))
    assert form.sheet(run) == [
        ["name", "Reply", "letter", "status", "error"],
        ["Ada", "fine", "Dear Ada: fine", "succeeded", ""],
    ]


def test_an_output_that_is_no_table_is_shown_and_files_come_as_a_zip(form_of):
    writing = flow(llm("say", "{{ topic }}", output_file="said.txt"), output("# {{ say }}"), inputs={"topic": "text"})
    form = form_of(writing)
    run = form.run({"inputs": {"topic": "tea"}})
    assert (run["answer"], run["progress"], form.download(run)) == ("# fine", None, b"# fine")
    assert ZipFile(io.BytesIO(form.download(run, key="files"))).read("said.txt") == b"fine"
    for query in {"key": "rows"}, {"format": "xlsx"}, {"new": True}:
        assert form.runner.get(f"{form.address}runs/{run['id']}/download/", query).status_code == 400

    form = form_of(over(output({"count": "{{ rows | length }}", "tags": ["a", "b"], "all_rows": "{{ rows }}"})))
    run = form.run(form.entries(MINE))
    assert run["answer"] == "count: 2\ntags: a, b"
    assert [each["label"] for each in run["downloads"]] == ["All rows", "Answer"] and len(form.sheet(run)) == 3


def test_a_form_with_reuse_pays_for_new_rows_only_and_gives_them_alone(form_of, model):
    form = form_of(each(SAY), reuse=True)
    form.run(form.entries("name,message\nAda,hello\n"))
    entries = form.entries("name,message\nAda,hello\nBo,hi\n")
    assert form.check(entries)["estimate"]["reused"] == 1
    run = form.run(entries)
    assert run["new_rows"] == {"new": 1, "unchanged": 1} and len(model.requests) == 2
    assert [row[0] for row in form.sheet(run, new=True)] == ["name", "Bo"] and "-new" in form.file_name


def test_a_retry_by_the_runner_or_an_editor_is_the_same_job_and_never_gets_the_authors_rows(form_of, model):
    form = form_of(each(SAY, **GOING_ON), attached={"rows": "name,message\nAuthor,theirs\n"})
    run = form.run(form.entries(MINE))
    assert form.act(run, "retry").json()["status"] == "queued" and form.act(run, "retry").status_code == 409
    form.finish()
    assert form.shown(run)["status"] == "partial" and len(model.requests) == 3

    form.edit(each(llm("say", "{{ item.name }}")))
    assert form.editor.get(f"/api/runs/{run['id']}/since/").json()["files"] == []
    mended = form.editor.post(f"/api/runs/{run['id']}/retry/", {"draft": True}).json()
    form.finish()
    shown = form.shown(mended)
    assert (shown["id"], shown["status"], shown["can_retry"]) == (run["id"], "succeeded", False)

    form.editor.post(f"/api/runs/{run['id']}/retry/", {"inputs": {"rows": [{"name": "Other", "message": "x"}]}})
    form.finish()
    assert form.editor.post(f"{form.flow}run-all/", {}).status_code == 202
    form.finish()
    assert [row[0] for row in form.sheet(run)] == ["name", "Ada", "Bo"]
    assert [each["id"] for each in form.runner.get(f"{form.address}runs/").json()["results"]] == [run["id"]]


def test_a_runner_cannot_get_past_the_cap_by_retrying(form_of):
    form = form_of(each(SAY, **GOING_ON), max_tokens=20)
    paused = form.run(form.entries("name,message\nA,x\nB,y\nC,z\n"))
    assert paused["message"] == (
        "Paused: the run has reached the form's spending limit. What is done is kept. Ask user0 to resume it."
    )
    assert [row[-2] for row in form.sheet(paused)[1:]] == ["succeeded", "succeeded", "queued"]
    assert not form.act(paused, "cancel").json()["can_retry"]
    assert "spending limit" in form.act(paused, "retry").json()["error"]

    assert form.act(form.run(form.entries(MINE)), "retry").status_code == 202
    assert Run.objects.latest("number").max_tokens == 5


def test_a_run_that_waits_or_pauses_says_whom_to_ask_and_not_why(form_of, model):
    asking = form_of(each(ask("check", SECRET)))
    waiting = asking.run(asking.entries(MINE))
    assert waiting["message"].startswith("Waiting for a reviewer to answer") and SECRET not in all_given(
        asking, waiting
    )

    model.key, form = "another", form_of(each(SAY))
    paused = form.run(form.entries(MINE))
    assert paused["message"] == (
        "Paused: something that the flow needs is not working, and your file is not the cause. What is done is kept. "
        "Ask user0 to resume it."
    )


def test_mail_is_announced_and_a_wrong_address_names_its_row(form_of, smtp):
    smtp.store()
    smtp.refuse["gone@example.com"] = f"550 5.1.1 {SECRET}"
    form = form_of(each(step("email", "send", to="{{ item.to }}", subject="Hi", body="Hello"), **GOING_ON))
    entries = form.entries("to,n\na@example.com,1\nnobody,2\ngone@example.com,3\n")
    assert form.check(entries)["estimate"]["sends"] == ["This sends 2 mails, which cannot be taken back."]
    run = form.run(entries)
    assert sorted(failures(run)) == [
        ("The mail address is not valid, or the cell holds more than one.", 1, "row", ["3"]),
        ("The mail server does not accept this address.", 1, "row", ["4"]),
    ]
    assert len(smtp.received) == 1 and SECRET not in all_given(form, run)


def test_a_cause_that_is_not_known_is_not_passed_on():
    assert causes.in_plain_words(f"Fetch: {SECRET}") == causes.UNKNOWN
