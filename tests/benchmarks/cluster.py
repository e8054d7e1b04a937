"""What a studio on several machines does when a part of it fails, as seen from a run's page in Chromium.

PostgreSQL, Redis, one `serve` and two workers run on loopback. Each case is a loop of 200 child runs, 20 at once, whose
one model call takes a second. The fault comes when a third of the calls have been made. A server stops as in a crash,
and is away for five seconds. A frozen worker thaws once its run has another owner: that wait for the lease is also
what a dead worker on another machine costs, while one on the same machine is seen to be gone.
"""

import signal
import time
from contextlib import ExitStack
from itertools import pairwise

from playwright.sync_api import expect

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, slow_model
from tests.browser.chromium import chromium
from tests.cluster.machines import Machines, answers, fan_out, words
from tests.product import PATIENCE, eventually
from tests.servers import Postgres, Redis

CHILDREN, WIDTH, AWAY_SECONDS, LONGEST_TAKEOVER = 200, 20, 5, 30
NOTE_COUNTS = """() => {
    window.counted = new Map();
    const note = () => {
        const done = Number(document.querySelector("[aria-label=Summary] li").textContent.match(/\\d+/)[0]);
        if (!counted.has(done)) counted.set(done, performance.now());
        requestAnimationFrame(note);
    };
    note();
}"""


def take_over(name, machines, run_id, *signals):
    """Sends the run's owner the first signal, and the second once another has the run."""
    owner = machines.owner(run_id)
    began, worker = time.monotonic(), machines.workers[owner]
    worker.send_signal(signals[0])
    taken = f"SELECT 1 FROM runs_run WHERE id = '{run_id}' AND lease_token > 1"
    eventually(lambda: machines.product.sql(taken))
    figure(f"{name}: its run is taken over after", time.monotonic() - began, "s", most=LONGEST_TAKEOVER)
    for later in signals[1:]:
        worker.send_signal(later)


def restart(server):
    with server.away():
        time.sleep(AWAY_SECONDS)


FAULTS = {
    "No fault": lambda *case: None,
    "A worker is killed": lambda *case: take_over(*case, signal.SIGKILL),
    "A worker freezes": lambda *case: take_over(*case, signal.SIGSTOP, signal.SIGCONT),
    "Redis restarts": lambda name, machines, run_id: restart(machines.product.redis),
    "PostgreSQL restarts": lambda name, machines, run_id: restart(machines.product.postgres),
}


def drill(name, machines, browser):
    server, model = machines.server, machines.model
    page = browser.new_page(extra_http_headers=server.login, viewport={"width": 1560, "height": 860})
    run_id = server.begin(fan_out(WIDTH), {"rows": words(CHILDREN)})
    page.goto(f"{server.url}/runs/{run_id}")
    expect(page.get_by_role("list", name="Summary")).to_be_visible(timeout=PATIENCE * 1000)
    page.evaluate(NOTE_COUNTS)
    eventually(lambda: len(model.prompts) > CHILDREN / 3)
    FAULTS[name](name, machines, run_id)
    page.wait_for_function(f"() => counted.has({CHILDREN})", timeout=PATIENCE * 1000)
    assert server.settled(run_id)["output"] == answers(CHILDREN)
    moments = page.evaluate("[...counted.values()]")
    page.close()

    if name == "No fault":
        calls = machines.callers()
        figure("Children that the less busy worker took", min(calls["first"], calls["second"]), least=1)
    most = WIDTH if name.startswith("A worker") else 0
    figure(f"{name}: calls made twice", len(machines.repeated()), most=most)
    figure(f"{name}: the page's count stood still for at most", max(b - a for a, b in pairwise(moments)) / 1000, "s")


def main():
    with Postgres() as postgres, Redis() as redis, chromium() as browser:
        for name in FAULTS:
            with slow_model(1) as model, new_product(model, postgres, redis) as product, ExitStack() as running:
                slowly = model.answer
                machines = Machines(product, model, running)
                model.answer = slowly
                drill(name, machines, browser)
