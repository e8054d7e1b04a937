"""A loop's file has a notation, which says nothing of what the script or a model writes."""

from studio.sdk import AgentFlow, Loop, Task


def test_the_decimal_comma_of_a_loops_file_holds_only_for_its_own_numbers(workplace, model):
    (workplace / "prices.csv").write_text("amount;tax\n1.250;12,50\n")

    def asking(prompt):
        return AgentFlow([Loop(steps=[Task(prompt)], from_csv="prices.csv")], {"rate": "1.085"}).start()

    assert (asking("{{ item.amount * 1 }}")["status"], model.prompts[0].split()[0]) == ("succeeded", "1250")
    assert '"1.085" has decimals or thousands' in asking("{{ rate * 1 }}")["error"]
