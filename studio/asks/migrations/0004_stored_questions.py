"""Ties stored questions to their assignees' accounts, and takes out what a reviewer should not see."""

import json
import re
from typing import Any

from django.conf import settings
from django.db import migrations

AT_ONCE = 200


def find_assignees(apps: Any, schema_editor: Any) -> None:
    asks = apps.get_model("asks", "Ask").objects
    people = dict(apps.get_model(settings.AUTH_USER_MODEL).objects.values_list("username", "pk"))
    for name in set(asks.exclude(assignee="").values_list("assignee", flat=True)):
        alike = [name] if name in people else [each for each in people if each.casefold() == name.casefold()]
        if len(alike) == 1:
            asks.filter(assignee=name).update(assigned_to=people[alike[0]])


def trim_drafts(apps: Any, schema_editor: Any) -> None:
    asks, versions = apps.get_model("asks", "Ask").objects, apps.get_model("flows", "FlowVersion").objects
    for version in set(asks.values_list("run__version", flat=True)):
        nodes = {node["id"]: node for node in versions.get(pk=version).document["nodes"]}
        ids = list(asks.filter(run__version=version).order_by().values_list("pk", flat=True))
        for start in range(0, len(ids), AT_ONCE):
            for ask in asks.filter(pk__in=ids[start : start + AT_ONCE]).only("node", "item", "drafts"):
                own = [draft for draft in ask.drafts if is_own(draft["node"], ask.node, nodes)]
                item, drafts = without_headers([ask.item, own])
                if (item, drafts) != (ask.item, ask.drafts):
                    ask.item, ask.drafts = item, drafts
                    ask.save(update_fields=["item", "drafts"])


def is_own(step: str, asking: str, nodes: dict[str, Any]) -> bool:
    if step not in nodes or asking not in nodes:
        return False
    node, loop = nodes[step], nodes[asking].get("parent")
    if node.get("parent") != loop:
        return False
    if node["kind"] != "set" or not loop or nodes[loop].get("config", {}).get("mode") == "count":
        return True
    values: dict[str, Any] = node["config"]["values"]
    expressions = " ".join(part.partition("}}")[0] for part in json.dumps(values).split("{{")[1:])
    return values.keys().isdisjoint(re.findall(r"(?<![.\w])\w+", expressions))


def without_headers(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(without_headers, value))
    if not isinstance(value, dict):
        return value
    is_reply = type(value.get("status")) is int and isinstance(value.get("headers"), dict) and "body" in value
    return {key: without_headers(entry) for key, entry in value.items() if not (is_reply and key == "headers")}


class Migration(migrations.Migration):
    dependencies = [("asks", "0003_assigned_to"), ("flows", "0001_initial")]

    operations = [
        migrations.RunPython(find_assignees, migrations.RunPython.noop),
        migrations.RunPython(trim_drafts, migrations.RunPython.noop),
    ]
