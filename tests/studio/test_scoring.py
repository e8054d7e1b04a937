import json

import pytest

from studio.reports.scoring.statistics import Agreement, PairedDifference
from tests.flows import each, llm

TOPICS = ["card", "fee", "loan"]
SCHEMA = {"type": "object", "properties": {"why": {"type": "string"}, "topic": {"enum": TOPICS}}}
ROWS = [{"id": f"t{n}", "text": f"message {n}", "label": TOPICS[n % 3]} for n in range(12)]


def sorting(prompt="Sort: {{ item.text }}", id="sort", **settings):
    return each(llm(id, prompt, **{"schema": SCHEMA} | settings), on_error="continue")


def answers(model, right):
    """The model gets those rows right, and gives the others the next topic."""

    def answer(prompt):
        number = int(prompt.split()[-1])
        return json.dumps({"why": "so", "topic": TOPICS[(number + (number not in right)) % 3]})

    model.answer = answer


def get(client, run, route, **query):
    answer = client.get(f"/api/runs/{run['id']}/{route}/", query)
    assert answer.status_code == 200, answer.json()
    return answer.json()


# The ends are the roots of (share - p)² = 1.96² p (1 - p) / compared.
@pytest.mark.parametrize(
    ("agreed", "compared", "low", "high"),
    [
        (81, 263, 0.2553, 0.3662),
        (15, 148, 0.0624, 0.1605),
        (0, 20, 0, 0.1611),
        (1, 29, 0.0061, 0.1718),
        (3, 3, 0.4385, 1),
    ],
)
def test_the_margin_of_error_covers_wilsons_interval(agreed, compared, low, high):
    agreement, share = Agreement(agreed, compared), agreed / compared
    assert agreement.interval == pytest.approx((low, high), abs=5e-5)
    assert agreement.margin == pytest.approx(max(share - low, high - share), abs=5e-5)


@pytest.mark.parametrize(
    ("better", "worse", "p_value", "may_be_chance"),
    [
        (0, 0, 1, True),
        (4, 3, 1, True),
        (5, 0, 2 / 32, True),
        (0, 6, 2 / 64, False),
        (8, 2, 2 * (1 + 10 + 45) / 1024, True),
        (9, 1, 2 * (1 + 10) / 1024, False),
        # Two standard deviations from an even split, less the half that counts for continuity.
        (501_000, 499_000, 0.04561, False),
        (1_000_000, 0, 0, False),
    ],
)
def test_a_difference_may_be_chance_if_coins_would_often_give_it(better, worse, p_value, may_be_chance):
    difference = PairedDifference(better, worse)
    assert (difference.p_value, difference.may_be_chance) == (pytest.approx(p_value, abs=1e-5), may_be_chance)


def test_the_labels_are_found_even_for_a_model_that_is_never_right(commands, editor, model):
    answers(model, right=())
    insight = get(editor, commands.run(sorting(), {"rows": ROWS}), "insight")
    assert (insight["column"], insight["expected"], insight["is_flows"]) == ("step.sort.topic", "item.label", True)
    assert (insight["agreement"]["agreed"], insight["agreement"]["compared"]) == (0, 12)


def test_a_cell_that_the_prompt_names_is_not_taken_for_the_labels(commands, editor, model):
    model.answer = lambda prompt: prompt
    insight = get(editor, commands.run(each(llm("mend", "{{ item.text }}")), {"rows": ROWS}), "insight")
    assert (insight["expected"], insight["agreement"]) == (None, None)


def test_the_choice_is_the_flows_and_follows_a_renamed_step(commands, editor, model):
    answers(model, right=range(9))
    run = commands.run(sorting(), {"rows": ROWS})
    address, choice = f"/api/flows/{run['flow']}/", {"result": "step.sort.why", "expected": "item.id"}
    flow = editor.get(address).json()

    def scoring(at=address, **query):
        found = editor.get(f"{at}scoring/", query).json()
        return found["result"], found["expected"], found["chosen"]

    assert (scoring(), scoring(run=run["id"])) == ((None, None, False), ("step.sort.topic", "item.label", False))
    for fault in ({"result": "item.id"}, {"result": "step.gone"}, {"expected": "step.sort.why"}, {"loop": "none"}):
        assert editor.put(f"{address}scoring/", choice | fault).status_code == 400
    assert editor.put(f"{address}scoring/", choice).status_code == 200
    assert editor.put(address, {"document": sorting(id="tag"), "revision": flow["revision"]}).status_code == 200
    assert scoring() == ("step.tag.why", "item.id", True)
    assert scoring(run=run["id"]) == ("step.sort.why", "item.id", True)
    assert scoring(f"/api/flows/{editor.post(f'{address}duplicate/').json()['id']}/") == scoring()
    assert get(editor, run, "insight")["expected"] == "item.id"
    other = get(editor, run, "insight", column="step.sort.topic")
    assert (other["expected"], other["is_flows"], other["agreement"]["agreed"]) == ("item.label", False, 9)

    editor.put(f"{address}scoring/", {"run": run["id"], "result": "step.sort.topic", "expected": None})
    assert scoring() == ("step.tag.topic", None, True)
    assert get(editor, run, "insight")["agreement"] is None


def test_a_comparison_says_whether_its_difference_may_be_chance(commands, editor, model):
    def run(prompt, right):
        answers(model, right)
        return commands.run(sorting(prompt + ": {{ item.text }}"), {"rows": ROWS})

    first, second, third = run("Sort", range(4)), run("Tag", range(1, 7)), run("Name", range(12))
    slight, clear = (get(editor, each, "compare", against=first["id"]) for each in (second, third))
    assert slight["difference"] == {"better": 3, "worse": 1, "p_value": pytest.approx(10 / 16), "may_be_chance": True}
    assert (clear["difference"]["better"], clear["difference"]["may_be_chance"]) == (8, False)
    assert (slight["this"]["right"], slight["this"]["margin"]) == (6, pytest.approx(0.2462, abs=1e-4))
