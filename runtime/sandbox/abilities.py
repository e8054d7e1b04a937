"""What Python in the sandbox can use, and how much of it."""

import os

MODULES = (
    "asyncio", "base64", "binascii", "bisect", "collections", "colorsys", "copy", "csv", "dataclasses", "datetime",
    "decimal", "fnmatch", "functools", "hashlib", "itertools", "json", "keyword", "math", "os", "pathlib",
    "posixpath", "random", "re", "stat", "statistics", "sys", "time", "tomllib", "typing", "unicodedata",
)  # fmt: skip
LACKING = ("yield", "del", "@property", "@staticmethod", "@classmethod", "subclasses of Exception")

MAX_SOURCE = 200_000
MAX_MEMORY = 256 * 2**20
MAX_RESULT = 16 * 2**20
MAX_PRINTED = 10_000

# More than the cores, so that a few runaways leave room for the other items, and a run of them for other runs.
WORKERS_PER_RUN = max(8, os.cpu_count() or 1)
WORKERS = 3 * WORKERS_PER_RUN
