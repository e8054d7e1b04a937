"""The tables of filters and tests. A function's signature is its contract: names, defaults and types."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from types import NoneType
from typing import Any, Literal, TypeVar, get_args, get_origin

from graph.templates.arithmetic import whole_number
from graph.templates.errors import FillError, TemplateError
from graph.values import describe, quote
from graph.wording import suggestion

Python = TypeVar("Python", bound=Callable[..., Any])

# Stands, while compiling, for an argument that only a fill can work out.
UNKNOWN: Any = object()

_TYPE_NAMES = {int: "a whole number", str: "text", bool: "true or false", NoneType: "null"}


@dataclass(frozen=True)
class Function:
    name: str
    run: Callable[..., Any]
    subject: Callable[[Any], Any] | None
    """Checks and converts the value before the `|` or `is`."""
    check_more: Callable[[Sequence[Any], Mapping[str, Any]], object] | None

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.run)

    @cached_property
    def _annotations(self) -> dict[str, Any]:
        return {name: parameter.annotation for name, parameter in list(self._signature.parameters.items())[1:]}

    def check(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        """Raise `TemplateError` unless the arguments fit."""
        try:
            self._signature.bind(UNKNOWN, *args, **kwargs)
        except TypeError:
            usage = f"is written {self.name}({', '.join(self._annotations)})" if self._annotations else "takes none"
            raise TemplateError(f"The arguments do not fit {self.name}, which {usage}.") from None
        self.check_values(args, kwargs)

    def with_numbers(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The arguments, with a cell read as a number where only a whole number will do."""

        def read(name: str | None, value: Any) -> Any:
            return whole_number(value) if self._annotations.get(name or "") in (int, int | None) else value

        names = chain(self._annotations, repeat(None))
        return list(map(read, names, args)), {name: read(name, value) for name, value in kwargs.items()}

    def check_values(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        """The part of `check` that a fill repeats, once it has worked the arguments out."""
        for name, value in (*zip(self._annotations, args, strict=False), *kwargs.items()):
            if value is not UNKNOWN and (wanted := _unmet(self._annotations.get(name, Any), value)):
                raise TemplateError(f"The {name} of {self.name} must be {wanted}, not {describe(value)}.")
        if self.check_more:
            self.check_more(args, kwargs)

    def apply(self, value: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """Run with arguments that have been checked."""
        try:
            return self.run(self.subject(value) if self.subject else value, *args, **kwargs)
        except (ArithmeticError, TypeError, ValueError):
            raise FillError(f"{self.name} cannot work with {describe(value)}.") from None


def _unmet(annotation: Any, value: Any) -> str:
    """What the annotation wants, if the value is not that."""
    if annotation is Any or annotation is type(value):
        return ""
    choices = get_args(annotation) or (annotation,)
    if get_origin(annotation) is Literal:
        return "" if value in choices else " or ".join(quote(choice) for choice in choices if choice)
    fits = type(value) in choices or (bool in choices and value in (0, 1))
    return "" if fits else " or ".join(_TYPE_NAMES[choice] for choice in choices if choice is not NoneType)


class Catalogue:
    def __init__(self, noun: str) -> None:
        self.noun = noun
        self.functions: dict[str, Function] = {}

    def define(
        self,
        *names: str,
        subject: Callable[[Any], Any] | None = None,
        check: Callable[[Sequence[Any], Mapping[str, Any]], object] | None = None,
    ) -> Callable[[Python], Python]:
        def add(run: Python) -> Python:
            self.functions.update({name: Function(name, run, subject, check) for name in names})
            return run

        return add

    def find(self, name: Any) -> Function:
        if not isinstance(name, str):
            raise TemplateError(f"The name of a {self.noun} must be text, not {describe(name)}.")
        if name not in self.functions:
            raise TemplateError(f"There is no {self.noun} called {quote(name)}.{suggestion(name, self.functions)}")
        return self.functions[name]


FILTERS = Catalogue("filter")
TESTS = Catalogue("test")

# Filters that choose one entry. Like an index they build nothing, and `default` reaches through them.
PICKING = frozenset({"first", "last", "min", "max"})
DEFAULTING = frozenset({"default", "d"})
PRESENCE_TESTS = frozenset({"defined", "undefined"})
