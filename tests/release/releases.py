"""What `freeze.py` has kept of each release, in a folder named after its version."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "frozen"
DATABASE, DUMP = "studio.sqlite3", "studio.sql"
# In the dump, in place of the address of the scripted model server.
MODEL_ADDRESS = "https://models.invalid/v1"


@dataclass(frozen=True)
class Release:
    folder: Path

    def __str__(self):
        return self.folder.name

    @property
    def things(self):
        return json.loads((self.folder / "things.json").read_text())

    @property
    def paid_calls(self):
        """A backup. The JSON file of the same name says what is in it."""
        return self.folder / "paid-calls.zip"

    def lines(self, name):
        return (self.folder / name).read_text().splitlines()

    def pack(self, home, model_url):
        kept = self.folder / "home"
        shutil.copytree(home, kept, ignore=shutil.ignore_patterns(f"{DATABASE}*", "*.lock"))
        with closing(sqlite3.connect(home / DATABASE)) as database:
            dump = "".join(f"{statement}\n" for statement in database.iterdump())
        (kept / DUMP).write_text(dump.replace(model_url, MODEL_ADDRESS))

    def unpack(self, home, model_url):
        shutil.copytree(self.folder / "home", home, ignore=shutil.ignore_patterns(DUMP))
        with closing(sqlite3.connect(home / DATABASE)) as database:
            database.executescript((self.folder / "home" / DUMP).read_text().replace(MODEL_ADDRESS, model_url))


RELEASES = [Release(folder) for folder in sorted(FOLDER.glob("*/"))]
