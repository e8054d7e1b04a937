"""Refuses, as it is imported, a module of the user's that hides one of our packages."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path


def _check(package: str) -> None:
    # Not by importing it: the user's graph.py may be the very script that is running.
    if package in sys.modules:
        found = getattr(sys.modules[package], "__file__", None)
    else:
        found = spec.origin if (spec := find_spec(package)) else None
    ours = Path(__file__).parents[2] / package / "__init__.py"
    if found and Path(found).resolve() != ours.resolve():
        raise ImportError(
            f'{found} hides Loop Studio\'s own package "{package}". Give yours another name.', name=package, path=found
        )
    # Now, because the rest is imported at the first run, and by then the script may have changed its folder.
    import_module(package)


_check("graph")
_check("runtime")
