"""A database's rows, to be put back under a studio that goes on running."""

TABLES = {
    "sqlite": "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
    "postgres": "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
}


class Snapshot:
    """Ids go on from where they were, since the studio remembers things by them."""

    def __init__(self, product):
        self._product, self._mark = product, "%s" if product.postgres else "?"
        with product.database() as database:
            tables = database.execute(TABLES["postgres" if product.postgres else "sqlite"]).fetchall()
            self._rows = {table: database.execute(f"SELECT * FROM {table}").fetchall() for (table,) in tables}

    def restore(self):
        with self._product.database() as database:
            for table, rows in self._rows.items():
                database.execute(f"DELETE FROM {table}")
                if rows:
                    marks = ", ".join([self._mark] * len(rows[0]))
                    database.cursor().executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
