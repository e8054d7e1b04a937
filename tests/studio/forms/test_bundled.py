"""The bundled examples, handed over as forms."""


def given(form, input, name, content):
    return {"files": {input: {"key": form.send(content, name).json()["key"]}}}


def test_parcels_are_priced_from_a_sheet(form_of):
    form = form_of("ship-parcels")
    run = form.run(given(form, "parcels", "mine.csv", "label;kg;zone\nP1;2,5;local\nP2;1;abroad\n"))
    assert (run["status"], run["answer"]) == ("succeeded", "summary: 2 parcels cost 14.5 to send.")


def test_a_text_is_summarised_as_one_document(form_of, model):
    form = form_of("summarise-document")
    assert form.page()["fields"][0]["takes_documents"]
    assert form.run(given(form, "documents", "notes.txt", "First.\n\nSecond.\n"))["status"] == "succeeded"
    assert model.prompts[0].endswith("First.\n\nSecond.") and len(model.prompts) == 2


def test_a_goal_that_is_reached_leaves_nothing_undone(form_of):
    run = form_of("savings-goal").run({"inputs": {"goal": 300}})
    assert (run["message"], run["progress"]) == ("Done.", None)


def test_wrong_keys_inside_a_column_are_the_files_fault_and_not_the_forms(form_of):
    form = form_of("order-totals")
    checked = form.check(given(form, "orders", "o.json", '[{"number": 1, "lines": [{"qty": 1, "price": 2}]}]'))
    said = 'o.json lacks "quantity" in the entries inside its columns. Add it, or use another file.'
    assert checked["problems"] == [{"field": "orders", "message": said}]
    assert form.editor.get(f"{form.flow}triggers/").json()["triggers"][0]["fault"] == ""
