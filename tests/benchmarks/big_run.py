"""Makes a stored run of any size through the real engine, without a model.

Each item is a sheet's row. Its three steps give an object, a number and a sentence, and one item in twenty fails, for
one of two causes.
"""

import atexit
import random
from contextlib import ExitStack
from functools import cache

from tests.benchmarks.measuring import new_product
from tests.flows import assign, each, text

TOPICS = ("card_arrival", "exchange_rate", "lost_card", "pending_top_up", "refund", "verify_identity")
WORDS = ("card", "transfer", "Überweisung", "late", "account", "fee", "please", "abroad", "declined", "balance", "why")


def sheet(items):
    """The same rows for the same size. As in a file, every cell is text."""
    pick = random.Random(1)
    return [
        {
            "text": f"Message {number}: {' '.join(pick.choices(WORDS, k=9))}",
            "category": pick.choice(TOPICS),
            "amount": "n/a" if number % 40 == 7 else f"{pick.uniform(1, 5000):.2f}",
            "people": "0" if number % 40 == 27 else str(pick.randint(1, 9)),
        }
        for number in range(1, items + 1)
    ]


def big_flow():
    """Its one input is "rows", and its loop is "each"."""
    return each(
        assign("sort", topic="{{ item.category if loop_index % 9 else 'refund' }}", urgent="{{ loop_index % 7 == 0 }}"),
        text("share", "{{ ((item.amount | float) / (item.people | int)) | round(2) }}"),
        text("reply", "Thank you for writing about {{ sort.topic }}. Each of you gets {{ share }}."),
        on_error="continue",
        collect="name",
        max_iterations=1_000_000,
    )


def store_big_run(product, items):
    """Runs `big_flow` on the product's home, by the `run` command, and gives the run's id."""
    process, run_id = product.begin(big_flow(), {"rows": sheet(items)})
    with process:
        _, errors = process.communicate()
    assert process.returncode in (0, 4), errors
    return run_id


@cache
def shared_product():
    """The one that holds the big runs, which take too long to store again for each benchmark."""
    lasting = ExitStack()
    atexit.register(lasting.close)
    return lasting.enter_context(new_product())


@cache
def big_run(items):
    """The id of such a run in the shared product."""
    return store_big_run(shared_product(), items)
