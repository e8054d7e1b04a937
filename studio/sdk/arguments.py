"""Checks of constructors' arguments. Each error names the argument, and None passes as "not given"."""

import inspect
import os
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")

FilePath = str | os.PathLike[str]


def wrong_type(name: str, wanted: str, value: Any) -> NoReturn:
    raise TypeError(f"{name} must be {wanted}, not {reprlib.repr(value)}.")


def check_texts(**arguments: Any) -> None:
    for name, value in arguments.items():
        if value is not None and not isinstance(value, str):
            wrong_type(name, "text", value)


def check_flags(**arguments: Any) -> None:
    for name, value in arguments.items():
        if not isinstance(value, bool):
            wrong_type(name, "True or False", value)


def check_paths(**arguments: Any) -> None:
    for name, value in arguments.items():
        if value is not None and not isinstance(value, str | os.PathLike):
            wrong_type(name, "a file's path", value)
        if value == "":
            raise ValueError(f"{name} is empty. Give a file's path.")


def check_number(name: str, value: Any, least: int, most: int | None = None) -> None:
    if value is None:
        return
    if type(value) is not int:
        wrong_type(name, "a whole number", value)
    if value < least or (most is not None and value > most):
        allowed = f"{least} or more" if most is None else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be {allowed}, not {value:,}.")


def check_choice(name: str, value: Any, *choices: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {reprlib.repr(value)}.")


def check_variable_name(name: str, value: Any, taken: Sequence[str] = ()) -> None:
    from graph.kinds import check_name

    check_texts(**{name: value})
    if value in taken:
        raise ValueError(f"{name} cannot be {value!r}, which the loop sets itself.")
    try:
        if value is not None:
            check_name(value)
    except ValueError as error:
        raise ValueError(f"{name} cannot be {reprlib.repr(value)}: {error}") from None


def check_looping(over: tuple[str, Any], element: tuple[str, Any], max_iterations: Any) -> None:
    """What a loop and a looping task have in common, under the names that each gives it."""
    from graph.structural import LOOP_INDEX, LOOP_RESULTS, LOOP_TOTAL, MAX_ITERATIONS

    name, path = over
    if path is not None and not isinstance(path, str):
        wrong_type(name, 'the name of a variable, such as "rows" with variables={"rows": [...]}', path)
    if path is not None and not path.strip():
        raise ValueError(f"{name} is empty. Give the name of a variable.")
    for required, value in (element, ("max_iterations", max_iterations)):
        if value is None:
            raise TypeError(f"{required} cannot be None. Leave it out for its default.")
    check_variable_name(*element, taken=(LOOP_INDEX, LOOP_TOTAL, *LOOP_RESULTS))
    check_number("max_iterations", max_iterations, 1, MAX_ITERATIONS)


def check_variables(name: str, value: Any) -> None:
    if value is not None and not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value)):
        wrong_type(name, "a dict whose keys are text", value)


def check_function(name: str, value: Any, *parameters: str) -> None:
    if value is None:
        return
    wanted = f"a function of ({', '.join(parameters)})"
    if not callable(value):
        wrong_type(name, wanted, value)
    try:
        signature = inspect.signature(value, follow_wrapped=False)
    except (TypeError, ValueError):
        # Some built-in functions do not say what they take.
        return
    try:
        signature.bind(*parameters)
    except TypeError:
        raise TypeError(f"{name} must be {wanted}, but {function_name(value)} takes {signature}.") from None


def function_name(function: Any) -> str:
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    return "function" if name == "<lambda>" else str(name)


def sequence_of(name: str, value: Any, kind: type[T]) -> list[T]:
    if not isinstance(value, Sequence) or isinstance(value, str | bytes):
        wrong_type(name, "a list" if kind is object else f"a list of {kind.__name__}", value)
    for index, entry in enumerate(value):
        if not isinstance(entry, kind):
            wrong_type(f"{name}[{index}]", f"a{'n' * (kind.__name__[0] == 'A')} {kind.__name__}", entry)
    return list(value)


def either(**names: Any) -> Any:
    """The value of an argument that has two names."""
    check_texts(**names)
    first, second = names.values()
    if None not in (first, second) and first != second:
        raise ValueError(f"{' and '.join(names)} are two names for one thing. Give only one.")
    return second if first is None else first
