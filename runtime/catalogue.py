"""Finds the kinds: each module of `runtime.steps` defines one, and installed packages may add more."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module

import runtime.steps
from runtime.plugins import plugin_kinds
from runtime.step import Step

GROUPS = ("", "Repeat", "Do", "Decide", "Data", "Lists")


@cache
def catalogue() -> Mapping[str, type[Step]]:
    """By name, in the palette's order."""
    modules = (import_module(f"runtime.steps.{found.name}") for found in pkgutil.iter_modules(runtime.steps.__path__))
    kinds = [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, Step) and member.__module__ == module.__name__
    ]
    kinds += plugin_kinds([kind.info.name for kind in kinds])
    # Within a group, what can go in a loop comes first.
    kinds.sort(key=lambda kind: (GROUPS.index(kind.info.group), kind.info.top_level_only, kind.info.title))
    return {kind.info.name: kind for kind in kinds}
