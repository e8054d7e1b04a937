"""Filters that apply another filter or a test to each entry."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from graph.cells.booleans import is_true
from graph.cells.comparing import member_test
from graph.large_values import facts_about, gather, is_large, once
from graph.templates.bounds import weigh, within_limit
from graph.templates.catalogue import FILTERS, PICKING, PRESENCE_TESTS, TESTS, UNKNOWN, Catalogue
from graph.templates.errors import FillError, TemplateError
from graph.templates.filters.lists import entries, reader_with_default
from graph.templates.keys import attribute_reader
from graph.templates.lookups import candidates
from graph.values import MISSING, describe

# Entries times the size of the arguments. Going through a large argument once per entry builds nothing, but
# would hold up every run in the process.
_MAX_WORK = 10**9


def _check_named(catalogue: Catalogue, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    if args[0] is not UNKNOWN:
        catalogue.find(args[0]).check(args[1:], kwargs)


def _check_attribute(attribute: Any) -> None:
    if attribute is not UNKNOWN and type(attribute) not in (str, int):
        raise TemplateError(f"An attribute must be text or a whole number, not {describe(attribute)}.")


def _check_map(args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    if args:
        _check_named(FILTERS, args, kwargs)
    elif "attribute" in kwargs and kwargs.keys() <= {"attribute", "default"}:
        _check_attribute(kwargs["attribute"])
    else:
        raise TemplateError("map is written map('upper') with a filter's name, or map(attribute='name').")


def _check_select(args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    if args:
        _check_named(TESTS, args, kwargs)
    elif kwargs:
        raise TemplateError("The name of a test must come first, as in select('gt', 3).")


def _check_select_attribute(args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    if not args:
        raise TemplateError("The name of an attribute must come first, as in selectattr('age', 'gt', 3).")
    _check_attribute(args[0])
    _check_select(args[1:], kwargs)


def _per_entry(
    catalogue: Catalogue, count: int, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Callable[[Any], Any]:
    function, rest = catalogue.find(args[0]), args[1:]
    if count * weigh([*rest, *kwargs.values()]) > _MAX_WORK:
        raise FillError(f"Applying {function.name} with so large an argument to {count:,} entries would take too long.")
    return lambda entry: function.apply(entry, rest, kwargs)


@FILTERS.define("map", subject=entries, check=_check_map)
def map_(values: Sequence[Any], /, *args: Any, **kwargs: Any) -> Sequence[Any]:
    if not args:
        read = reader_with_default(values, kwargs["attribute"], kwargs.get("default", MISSING))
        return gather(map(read, values), values)
    results = map(_per_entry(FILTERS, len(values), args, kwargs), values)
    if args[0] not in PICKING:
        return gather(within_limit(results), values)
    return gather((_picked(result, args[0]) for result in results), values)


def _picked(result: Any, name: str) -> Any:
    if result is MISSING:
        raise FillError(f"An entry is empty, so it has no {name} entry.")
    return result


def _test(count: int, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Callable[[Any], Any]:
    if not args:
        return is_true
    if args[0] == "in" and len(args) == 2 and isinstance(args[1], list):
        return once(member_test, args[1])
    return _per_entry(TESTS, count, args, kwargs)


def _worth_testing(
    values: Sequence[Any], attribute: str | int | None, args: Sequence[Any], wanted: bool
) -> Sequence[Any]:
    """The entries that a search for equal cells may keep or fail on. For any other test, all of them."""
    match args:
        case ["eq" | "equalto" | "==", value] if wanted:
            return candidates(values, attribute, [value])
        case ["ne" | "!=", value] if not wanted:
            return candidates(values, attribute, [value])
        case ["in", list() as several] if wanted:
            return candidates(values, attribute, several)
    return values


def _selected(
    values: Sequence[Any], attribute: str | int | None, args: Sequence[Any], wanted: bool, test: Callable[[Any], Any]
) -> Sequence[Any]:
    tested = _worth_testing(values, attribute, args, wanted)
    # The index gives the same large group for the same value, and so every item can get the same selection from it.
    kept = facts_about(tested) if tested is not values and is_large(tested) else {}
    if (key := (_selected, args[0] if args else None)) not in kept:
        kept[key] = gather((entry for entry in tested if test(entry) == wanted), values)
    selection: Sequence[Any] = kept[key]
    return selection


def _selecting(name: str, wanted: bool) -> None:
    @FILTERS.define(name, subject=entries, check=_check_select)
    def by_entry(values: Sequence[Any], /, *args: Any, **kwargs: Any) -> Sequence[Any]:
        test = _test(len(values), args, kwargs)
        return _selected(values, None, args, wanted, test)

    @FILTERS.define(f"{name}attr", subject=entries, check=_check_select_attribute)
    def by_attribute(values: Sequence[Any], /, *args: Any, **kwargs: Any) -> Sequence[Any]:
        read = attribute_reader(args[0], optional=len(args) > 1 and args[1] in PRESENCE_TESTS)
        test = _test(len(values), args[1:], kwargs)
        return _selected(values, args[0], args[1:], wanted, lambda entry: test(read(entry)))


_selecting("select", True)
_selecting("reject", False)
