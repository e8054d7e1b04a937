"""Turns the calls that release 0.1.0 stored into results. Only the migration `results_from_calls` uses this package.

That release found a call by a digest of its step's id, its item and its sorted settings, from which no new key can be
derived. So each request is worked out again, and accepted only if it gives the stored digest. A call whose request
cannot be proved stays as it is: its own run still finds it by its place, but no other run does.

    tables.py    reads and writes the rows as they are at that migration, never through today's models
    scopes.py    the values that a step saw
    old_keys.py  the digests of release 0.1.0
    requests.py  proves a request, and asks today's kinds for its key
    results.py   writes calls and results
    totals.py    what those took to make
    runs.py      goes through the runs

The plan, the kinds and the keys are today's, so a change to them can break this. `tests/release/test_paid_calls.py`
then fails.
"""
