from tests.flows import each, llm
from tests.studio.operations.test_backups import entries


def test_a_studio_moves_to_sqlite_and_back_with_every_row_and_goes_on(product, model, gate, postgres):
    process, run_id = product.begin(each(llm("say", "{{ item }}")), {"rows": ["a" * 9000, "hold"]})
    with process:
        gate.wait_for(1)
        process.kill()
    gate.open()
    product.sql("UPDATE runs_run SET supervised = true")
    del product.env["REDIS_URL"]
    product.command("backup", "0.zip")
    for number, database in enumerate(["", postgres.new_database()]):
        product.env["DATABASE_URL"] = database
        assert product.json("restore", f"{number}.zip", "--go-on")["paused_runs"] == 0
        product.command("backup", f"{number + 1}.zip")
    first, second, third = (entries(product.folder / f"{number}.zip") for number in range(3))
    # The first restore takes the run from its owner.
    assert {name for name in first if first[name] != second[name]} == {"manifest.json", "tables/runs_run.jsonl"}
    assert {name for name in second if second[name] != third[name]} == {"manifest.json"}
    with product.serving(worker=False) as server:
        assert (server.settled(run_id)["status"], model.prompts[1:]) == ("succeeded", ["hold", "hold"])
