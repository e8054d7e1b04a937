"""A selection's order by itself, and the rows of named items: what holds a table still while it is corrected."""

from tests.flows import each, loop, text


def test_the_rows_of_an_order_are_given_in_it_whatever_the_filter(commands, editor):
    letters = loop("letters", "{{ item.word | list }}", text("say", "{{ loop_index }}"), loop_var="letter")
    run = commands.run(each(letters), {"rows": [{"word": word} for word in ("b", "cc", "a", "cd")]})

    def get(route, **query):
        return editor.get(f"/api/runs/{run['id']}/{route}/", query)

    assert get("order", sort="-item.word", offset=1, limit=2).json() == {"count": 4, "offset": 1, "results": [[1], [0]]}
    assert get("order", loop="letters", parent="3").json()["results"] == [[3, 0], [3, 1]]
    rows = get("rows", items=["3", "0"], search="nothing").json()["results"]
    assert [row["cells"]["item.word"] for row in rows] == ["cd", "b"]
    assert get("rows", loop="letters", items=["3,1"]).json()["results"][0]["cells"]["step.say"] == "1"
    for items, status in (["4"], 404), (["0,0"], 404), (["x"], 400), ([""], 400), (["0"] * 101, 400):
        assert get("rows", items=items).status_code == status
    assert get("order", limit=10_001).status_code == 400
