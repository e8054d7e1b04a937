from typing import Any

from django.db import migrations

COLUMNS = ["stamp", "chain", "since", "from_editor", "within"]


def link_runs(apps: Any, editor: Any) -> None:
    """Each run goes on seeing what it saw: all the runs that it retried or reused, and nothing else."""
    runs, stamp = apps.get_model("runs", "Run")._base_manager, 0
    ordered = runs.only("flow", "retry_of", "parent", "reuses_from", "created_at").order_by("created_at", "number")
    linked = runs.only("flow", *COLUMNS)
    for pk in list(ordered.values_list("pk", flat=True)):
        run = ordered.get(pk=pk)
        stamp = max(stamp + 1, round(run.created_at.timestamp() * 10**6))
        columns = {"stamp": stamp, "chain": stamp, "since": stamp, "from_editor": run.reuses_from is not None}
        if run.parent_id:
            parent = linked.get(pk=run.parent_id)
            within = {"flow": parent.within.get("flow", str(parent.flow_id)), "items": [], "in_list": False}
            columns = {name: getattr(parent, name) for name in COLUMNS} | {"within": within}
        elif run.reuses_from is not None:
            full = linked.filter(flow=run.flow_id, number=run.reuses_from).first()
            columns |= {"chain": full.chain if full else 0, "since": 0}
        elif run.retry_of_id:
            earlier = linked.get(pk=run.retry_of_id)
            columns |= {"chain": earlier.chain, "since": earlier.since, "within": earlier.within}
        runs.filter(pk=pk).update(**columns)


class Migration(migrations.Migration):
    dependencies = [("runs", "0010_results")]

    operations = [migrations.RunPython(link_runs, migrations.RunPython.noop)]
