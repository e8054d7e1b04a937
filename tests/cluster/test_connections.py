from concurrent.futures import ThreadPoolExecutor

from studio.api.threads import VIEW_THREADS

OURS = "FROM pg_stat_activity WHERE application_name ^@ 'loopstudio' AND datname = current_database()"


def test_serve_keeps_a_few_connections_and_replaces_those_that_break(product):
    with product.serving(worker=False) as server, ThreadPoolExecutor(3 * VIEW_THREADS) as callers:

        def statuses():
            return {answer.status_code for answer in callers.map(server.get, ["/api/flows/"] * 6 * VIEW_THREADS)}

        assert statuses() == {200}
        first = set(product.sql(f"SELECT pid {OURS}"))
        assert statuses() == {200}
        # The command itself has one, from its checks at the start, and so has the health check.
        assert len(first) > 1 and first <= set(both := product.sql(f"SELECT pid {OURS}"))
        assert len(both) <= VIEW_THREADS + 2
        product.sql(f"SELECT pg_terminate_backend(pid, 60000) {OURS}")
        assert statuses() == {200}
