"""The package as users install it. It needs the package indexes, so only `make test-wheel` names this file."""

import os
import re
import subprocess
import sys
import tarfile
import tomllib
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.flows import each, llm
from tests.product import Product

ROOT = Path(__file__).parents[2]
PACKAGES = ("graph", "runtime", "studio")
SCRIPT = """
from studio.sdk import AgentFlow, loop
print(AgentFlow([loop(lambda ctx: ctx.variables["item"] * 2, over="numbers")], {"numbers": [1, 2]}).run()["output"])
"""


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def pip_install(environment, *arguments):
    call(sys.executable, "-m", "pip", "--python", environment / "python", "install", "--no-compile", *arguments)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """`make test-wheel` names a folder, from which it takes the built front end."""
    return Path(os.environ.get("WHEELS") or tmp_path_factory.mktemp("dist")).resolve()


@pytest.fixture(scope="module", autouse=True)
def environment(dist, tmp_path_factory):
    """The programs of an environment that has the wheel, what it asks for at the pinned versions, and nothing else."""
    programs = tmp_path_factory.mktemp("environment") / "bin"
    venv.create(programs.parent, symlinks=True)
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    with ThreadPoolExecutor(1) as meanwhile:
        installing = meanwhile.submit(pip_install, programs, "--constraint", ROOT / "requirements.txt", *needed)
        # This builds the wheel from the sdist, and so away from the checkout and its node_modules.
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", dist, ROOT)
        installing.result()
    pip_install(programs, "--no-index", *dist.glob("*.whl"))
    return programs


@pytest.fixture(scope="module")
def studio(environment, tmp_path_factory):
    installed = Product(tmp_path_factory.mktemp("studio"), program=[environment / "loopstudio"])
    installed.env.pop("PYTHONPATH", None)
    installed.add_administrator()
    with installed.serving() as server:
        yield installed, server


def test_the_wheel_holds_every_source_file_and_the_front_end_and_nothing_else(dist):
    listed = call("git", "ls-files", "--cached", "--others", "--exclude-standard", *PACKAGES, cwd=ROOT).splitlines()
    with zipfile.ZipFile(*dist.glob("*.whl")) as wheel:
        shipped = {name for name in wheel.namelist() if not re.match(r"studio/web/|[^/]+\.dist-info/", name)}
    assert shipped == {name for name in listed if (ROOT / name).exists()}
    assert {f"{package}/py.typed" for package in PACKAGES} <= shipped


def test_the_sdist_holds_nothing_that_was_built_or_installed(dist):
    with tarfile.open(*dist.glob("*.tar.gz")) as sdist:
        names = [name.partition("/")[2] for name in sdist.getnames()]
    assert "frontend/package-lock.json" in names
    assert [name for name in names if re.search(r"node_modules|__pycache__|^\.\w+/|^studio/web/", name)] == []


def test_the_cluster_extra_is_not_installed_unless_asked_for(environment):
    found = "import importlib.util as u; print([n for n in ('celery', 'psycopg', 'redis') if u.find_spec(n)])"
    assert call(environment / "python", "-I", "-c", found) == "[]\n"


def test_it_serves_the_front_end_and_the_admin_panel_with_their_files(studio):
    _, server = studio
    files = re.findall(r'"(/static/[^"]+)"', server.get("/").raise_for_status().text)
    assert any(name.endswith(".js") for name in files)
    for name in *files, "/static/administration/panel.css", "/static/admin/css/base.css":
        assert server.get(name).raise_for_status().content


def test_it_runs_an_example_and_exports_its_rows(studio):
    _, server = studio
    flow = server.post("/api/examples/order-totals/open/", json={}).raise_for_status().json()
    run = server.settled(server.post(f"/api/flows/{flow['id']}/runs/", json={}).raise_for_status().json()["id"])
    assert run["output"] == "4 orders came to 178. The largest was 71.5."
    assert server.get(f"/api/runs/{run['id']}/export/?format=xlsx").content.startswith(b"PK")


def test_its_command_reads_a_sheet_and_calls_a_model(studio, model):
    installed, _ = studio
    installed.env |= {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "key", "LOOPSTUDIO_MODEL": "test-model"}
    sheet = installed.file("name;town\nAda;Zürich\nBo;Köln\n".encode(), ".csv")
    run = installed.run(each(llm("greet", "{{ item.town }}")), {}, "--file", f"rows={sheet}")
    assert run["output"] == ["re: Zürich", "re: Köln"]


def test_a_script_runs_a_loop(environment, tmp_path):
    assert call(environment / "python", "-I", "-c", SCRIPT, cwd=tmp_path) == "[2, 4]\n"
