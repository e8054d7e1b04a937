"""The names that users' scripts and documents depend on, each as a line. Adding to the product only adds lines."""

import inspect
from importlib import import_module

from django.core.management import get_commands, load_command_class
from drf_spectacular.generators import SchemaGenerator

from graph.kinds import Policies
from graph.templates.catalogue import FILTERS, TESTS
from runtime.catalogue import catalogue

# The rest of what these classes have is for the engine.
OFFERED_MEMBERS = {"Step": ("run", "faults", "recorded"), "Attempt": ("timed",)}
OFFERED_METHODS = ("start", "astart", "run", "start_for_each", "astart_for_each")


def surface():
    return sorted({*_python(), *_commands(), *_routes(), *_language()})


def _python():
    sdk = import_module("studio.sdk")
    for name in sdk.__all__:
        offered = getattr(sdk, name)
        yield f"python {name}"
        if name in OFFERED_MEMBERS:
            yield from (f"python {name}.{member}" for member in OFFERED_MEMBERS[name] if hasattr(offered, member))
            continue
        if not (isinstance(offered, type) and issubclass(offered, Exception)):
            yield from _arguments(name, offered)
        for method in OFFERED_METHODS:
            if hasattr(offered, method):
                yield f"python {name}.{method}"
                yield from _arguments(f"{name}.{method}", getattr(offered, method))


def _arguments(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, parameter in enumerate(parameters, 1):
        line = f"python {name}({'**' if parameter.kind is parameter.VAR_KEYWORD else parameter.name})"
        yield line
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{line} is argument {place}"
        if parameter.default is not parameter.empty:
            yield f"{line} is optional"


def _commands():
    for name, app in get_commands().items():
        if app.startswith("studio"):
            yield f"command {name}"
            command = load_command_class(app, name)
            for action in command.create_parser("loopstudio", name)._actions:
                spellings = action.option_strings or [action.metavar or action.dest]
                if command.suppressed_base_arguments.isdisjoint(spellings):
                    yield from (f"command {name} {each}" for each in spellings)
                    yield from (f"command {name} {spellings[-1]} {choice}" for choice in action.choices or ())


def _routes():
    for path, operations in SchemaGenerator().get_schema(public=True)["paths"].items():
        for method, operation in operations.items():
            yield (line := f"route {path} {method.upper()}")
            yield from (f"{line} ?{each['name']}" for each in operation.get("parameters", ()) if each["in"] == "query")


def _language():
    for name, kind in catalogue().items():
        yield f"kind {name}"
        yield from (f"kind {name} setting {info.alias or field}" for field, info in kind.model_fields.items())
        yield from (f"kind {name} port {port}" for port in kind.info.ports)
    yield from (f"policy {name}" for name in Policies.model_fields)
    yield from (f"{table.noun} {name}" for table in (FILTERS, TESTS) for name in table.functions)
