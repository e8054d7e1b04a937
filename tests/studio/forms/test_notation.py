"""The person's numbers and dates and the author's each keep their meaning, or the form starts nothing."""

from tests.flows import flow, loop, step, text

JOINED = step(
    "lookup", "joined", items="{{ rows }}", by="{{ item.sku }}", table="{{ fixed }}", table_by="{{ item.sku }}"
)
US_SAMPLE = "sku,day,qty\nA,03/25/2025,1\n"


def joining(form_of, says, fixed, sample="sku,day,qty\nA,2025-03-25,1\n"):
    document = flow(JOINED, loop("each", "{{ joined }}", text("say", says)), inputs={"rows": "list", "fixed": "list"})
    return form_of(document, attached={"rows": sample, "fixed": fixed}, from_flow=["fixed"])


def said(form, entries):
    header, *rows = form.sheet(form.run(entries))
    return [row[header.index("say")] for row in rows]


def test_a_fixed_lists_prices_keep_their_decimal_point(form_of):
    form = joining(form_of, "{{ item.qty * item.price }}", "sku,price\nA,1.250\nB,2.5\n")
    assert said(form, form.entries("sku;qty\nA;2\nB;4\n")) == ["2.5", "10"]
    assert said(form, form.entries("sku;qty;unread\nA;2;1.000\nB;1,5;2,25\n")) == ["2.5", "3.75"]
    [unsure] = form.check(form.entries("sku;qty\nA;1.000\n"))["problems"]
    assert unsure == {
        "field": "rows",
        "message": '"1.000" in mine.csv can be read in two ways. Choose "Decimal sign" under the file.',
    }
    refused = form.start(form.entries("sku;qty\nA;1.000\nB;2,25\n")).json()["error"]
    assert refused.startswith('mine.csv has "1.000", written with a decimal comma.') and "1.250" not in refused


def test_a_persons_thousands_are_read_as_they_wrote_them_beside_plain_prices(form_of):
    form = joining(form_of, "{{ item.qty * item.price }}", "sku,price\nA,19.50\n")
    assert said(form, form.entries("sku;qty\nA;1.000\nA;0,50\n")) == ["19500", "9.75"]


def test_a_fixed_lists_dates_mean_what_they_do_in_the_authors_runs(form_of):
    form = joining(form_of, "{{ item.day | days_since(item.until) }}", "sku,until\nA,03/04/2025\n", US_SAMPLE)
    for day in "03/20/2025", "20/03/2025", "2025-03-20":
        assert said(form, form.entries(f"sku,day\nA,{day}\n")) == ["16"]
    assert "with the day first" in form.start(form.entries("sku,day\nA,20/03/2025\nA,05/06/2025\n")).json()["error"]


def test_neither_sides_dates_decide_those_of_the_other(form_of):
    for fixed, own in ("03/04/2025", "20/03/2025"), ("20/03/2025", "03/04/2025"):
        form = joining(form_of, "{{ item.day > item.until }}", f"sku,until\nA,{fixed}\n")
        assert form.run(form.entries(f"sku,day\nA,{own}\n"))["progress"]["done"] == 0


def test_fixed_values_and_those_in_expressions_keep_their_meaning_too(form_of):
    inputs = {"rows": "list", "due": {"type": "text", "default": "03/04/2025"}, "rate": "number"}
    for bound in "due", '"03/04/2025"':
        say = text("say", f"{{{{ item.day > {bound} }}}} {{{{ item.qty * rate }}}}")
        fixing = (
            {"inputs": {"rate": "1.085"}, "from_flow": ["due"]}
            if bound == "due"
            else {"inputs": {"rate": 1.085, "due": ""}}
        )
        form = form_of(flow(loop("each", "{{ rows }}", say), inputs=inputs), attached={"rows": US_SAMPLE}, **fixing)
        assert said(form, form.entries("day;qty\n20/03/2025;2,00\n")) == ["true 2.17"]
