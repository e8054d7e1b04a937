"""The folder that holds a studio's database, keys and files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from django.core.files import locks

from studio.whole_files import whole_file


def open_home() -> Path:
    home = Path(os.environ.get("LOOPSTUDIO_HOME") or platformdirs.user_data_dir("loopstudio")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


@contextmanager
def alone_in(home: Path) -> Iterator[None]:
    """Keeps processes that start together from setting the same home up twice."""
    with (home / "setup.lock").open("ab") as file:
        locks.lock(file, locks.LOCK_EX)
        yield


def kept_key(home: Path, name: str, generate: Callable[[], str]) -> str:
    """The key in that file, which is made on first use, whole or not at all, and readable by its owner only."""
    path = home / name
    if not path.exists():
        with alone_in(home):
            if not path.exists():
                with whole_file(path, 0o600) as file:
                    file.write(generate().encode())
    return path.read_text().strip()
