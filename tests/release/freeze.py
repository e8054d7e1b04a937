"""Keeps two stored homes, flow documents and the offered names as they are in this version, for later ones to honour.

    python -m tests.release.freeze [--replace]
    python -m tests.release.freeze --paid-calls CHECKOUT

Run the first once for each release. `--replace` is only for a version that has not been released yet. After a scene
has been added to `paid_calls.py`, the second makes that home again with the code in a checkout of an earlier release.
"""

import json
import os
import shutil
import socket
import sys
import tempfile
import tomllib
from pathlib import Path
from zipfile import ZipFile

import django

from tests.model_server import ModelServer
from tests.product import Product
from tests.release import paid_calls, scenes
from tests.release.releases import FOLDER, Release
from tests.web_service import Answer, WebService

ROOT = Path(__file__).parents[2]
# What is worked out afresh for each answer, and so may be worded or counted otherwise by a later version.
NOT_STORED = {"problems", "outline", "next", "previous", "next_at", "last_run", "in_words", "base_url"}


def addresses(things):
    yield from ("/api/connections/", "/api/secrets/", "/api/asks/?status=answered")
    yield "/api/flows/?deleted=true"
    for name, flow in things["flows"].items():
        if name != "deleted":
            yield from (f"/api/flows/{flow}/{route}" for route in ("", "versions/", "triggers/"))
    yield f"/api/flows/{things['flows']['double']}/versions/2/"
    for name, run in things["runs"].items():
        yield f"/api/runs/{run}/"
        if name not in ("fired", "failed"):
            yield f"/api/runs/{run}/export/?format=csv"
            # The appended list is in each of its items, and the export has shown them all.
            yield f"/api/runs/{run}/iterations/?offset={39 if name == 'appended' else 0}"
    runs = things["runs"]
    yield from (f"/api/runs/{runs['partial']}/{route}" for route in ("files/2.txt", "edit/?loop=each&index=3", "map/"))
    yield f"/api/runs/{runs['partial']}/rows/?search=ZÜRICH"
    yield f"/api/runs/{runs['batch']}/batch/"
    yield f"/api/runs/{runs['nested']}/iterations/?loop=cell"
    yield f"/api/runs/?parent={runs['parent']}"


def answer_of(response):
    is_json = response.raise_for_status().headers["Content-Type"] == "application/json"
    return response.json() if is_json else response.text


def stored_part(answer):
    if isinstance(answer, dict):
        return {key: stored_part(value) for key, value in answer.items() if key not in NOT_STORED}
    return list(map(stored_part, answer)) if isinstance(answer, list) else answer


def freeze_home(release, folder):
    with ModelServer() as model, WebService() as service:
        service.answer = lambda request: Answer({"found": request.path})
        product = Product(folder)
        product.env |= scenes.environment_for(service)
        product.add_administrator()
        with product.serving() as server:
            things = scenes.fill(product, server, model)
            answers = [[address, stored_part(answer_of(server.get(address)))] for address in addresses(things)]
        release.pack(product.home, model.url)
    (release.folder / "things.json").write_text(json.dumps(things, indent=2) + "\n")
    (release.folder / "answers.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in answers))


def freeze_paid_calls(release, checkout):
    with tempfile.TemporaryDirectory() as folder, ModelServer() as model, WebService() as service:
        product = Product(Path(folder), model.url, [sys.executable, str(checkout / "manage.py")])
        product.add_administrator()
        things = paid_calls.fill(product, model, service)
        product.json("backup", "backup.zip")
        with ZipFile(product.folder / "backup.zip") as backup:
            backup.extractall(product.folder / "unpacked")
        check_anonymous(product.folder / "unpacked", folder, str(checkout), socket.gethostname())
        shutil.copyfile(product.folder / "backup.zip", release.paid_calls)
    release.paid_calls.with_suffix(".json").write_text(json.dumps(things, indent=2) + "\n")


def freeze_flows(release):
    folder = release.folder / "flows"
    folder.mkdir()
    for example in (ROOT / "studio" / "flows" / "examples").glob("*.json"):
        shutil.copy(example, folder)
    for name, document in scenes.FLOWS.items():
        (folder / f"{name}.json").write_text(json.dumps(document, indent=2) + "\n")


def freeze_surface(release):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.release.surface import surface

    (release.folder / "surface.txt").write_text("".join(f"{line}\n" for line in surface()))


def check_anonymous(folder, *traces):
    for path in folder.rglob("*"):
        if path.is_file() and (found := [trace for trace in traces if trace.encode() in path.read_bytes()]):
            sys.exit(f"{path} speaks of this machine: {found}")


def folder_for(checkout):
    return FOLDER / tomllib.loads((checkout / "pyproject.toml").read_text())["project"]["version"]


def main(*options):
    if options[:1] == ("--paid-calls",):
        checkout = Path(options[1]).resolve()
        return freeze_paid_calls(Release(folder_for(checkout)), checkout)
    kept = folder_for(ROOT)
    if kept.exists() and options != ("--replace",):
        sys.exit(f"{kept} exists. Raise the version in pyproject.toml, or see this script's docstring.")
    with tempfile.TemporaryDirectory() as folder:
        release = Release(Path(folder, "release"))
        freeze_home(release, Path(folder))
        freeze_flows(release)
        freeze_surface(release)
        check_anonymous(release.folder, folder, str(ROOT), socket.gethostname(), "127.0.0.1")
        freeze_paid_calls(release, ROOT)
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(release.folder, kept)


if __name__ == "__main__":
    main(*sys.argv[1:])
