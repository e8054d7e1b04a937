"""A task's attachments: the files at the paths that a script names, stored for the run that shows them to a model."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from graph.datasets import refuse_on_event_loop
from graph.templates import FillError, Template, compile_value
from graph.values import quote
from runtime.files import Files
from runtime.frames import Lookup
from studio.sdk.placeholders import Placeholder, filler, pieces

_run: ContextVar[tuple[Files, asyncio.AbstractEventLoop]] = ContextVar("attachments")


@contextmanager
def saving_to(files: Files) -> Iterator[None]:
    """Wraps a run."""
    token = _run.set((files, asyncio.get_running_loop()))
    try:
        yield
    finally:
        _run.reset(token)


def as_setting(path: str) -> str:
    """A flow document takes no path, and would be faulty with one that is not an expression's value."""
    return path if "{{" in path else f"{{{{ {path!r} }}}}"


def files_at(written: list[str]) -> Template:
    """Gives file values, so that a call is recorded and reused by what the files hold and not by where they are."""
    templates = [_template(text) for text in written]

    def fill(lookup: Lookup) -> list[Any]:
        # The settings are then filled in again, in a thread.
        refuse_on_event_loop()
        values = (template.fill(lookup) for template in templates)
        named = (each for value in values for each in (value if isinstance(value, list | tuple) else [value]))
        return [_saved(Path(each)) if isinstance(each, str | os.PathLike) else each for each in named if each]

    return Template(fill)


def _template(text: str) -> Template:
    """A placeholder on its own may give a Path, a list of them or None."""
    first, *others = filter(None, pieces(text))
    is_expression = not others and isinstance(first, Placeholder) and first.template
    return compile_value(text) if is_expression else filler(text, None)


def _saved(path: Path) -> dict[str, Any]:
    files, loop = _run.get()
    try:
        with path.open("rb") as content:
            return asyncio.run_coroutine_threadsafe(files.save(path.name, content), loop).result()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FillError(f"The attachment {quote(str(path))} cannot be read: {reason}.") from None
