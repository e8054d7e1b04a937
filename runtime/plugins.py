"""Kinds that other installed packages add through an entry point."""

import inspect
import logging
from collections.abc import Collection, Iterator
from dataclasses import asdict
from importlib.metadata import entry_points
from typing import Any, get_args, get_type_hints

from graph.datasets import Dataset
from graph.kinds import KindInfo
from graph.values import check_json, quote
from graph.wording import listed
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.step import Step

logger = logging.getLogger(__name__)

ENTRY_POINTS = "loopstudio.kinds"
PALETTE_GROUPS = [group for group in get_args(get_type_hints(KindInfo)["group"]) if group]


class Unfit(Exception):
    """Why something that did load cannot serve as a kind."""


def plugin_kinds(built_in: Collection[str]) -> Iterator[type[Step]]:
    owners = dict.fromkeys(built_in, "Loop Studio")
    offered = [(point.dist.name if point.dist else point.module, point) for point in entry_points(group=ENTRY_POINTS)]
    # Sorted, so that every process gives a contested name to the same package.
    for package, point in sorted(offered, key=lambda pair: (pair[0], pair[1].name)):
        try:
            kind = _guarded(_checked(point.load()))
            if kind.info.name in owners:
                raise Unfit(f"{owners[kind.info.name]} already has a kind named {quote(kind.info.name)}")
        except (Exception, SystemExit) as error:
            reason = str(error) if isinstance(error, Unfit) else f"{type(error).__name__}: {error}"
            logger.warning("Left out the kind %s of package %s: %s", point.value, package, " ".join(reason.split()))
        else:
            owners[kind.info.name] = package
            yield kind


def _checked(kind: Any) -> type[Step]:
    if not (isinstance(kind, type) and issubclass(kind, Step)):
        raise Unfit("it is no subclass of studio.sdk.Step")
    if not isinstance(getattr(kind, "info", None), KindInfo):
        raise Unfit('its "info" is no KindInfo')
    info = kind.info
    if not all(isinstance(text, str) and text for text in (info.name, info.title)):
        raise Unfit("it needs a name and a title")
    if info.group not in PALETTE_GROUPS:
        raise Unfit(f"its group is not one of {listed(PALETTE_GROUPS)}")
    if kind.run is Step.run or not inspect.iscoroutinefunction(kind.run):
        raise Unfit('it has no "async def run"')
    # The palette gets all kinds in one reply, which one kind must not be able to break.
    check_json([{**asdict(info), "ports": list(info.ports)}, kind.model_json_schema()])
    return kind


def _guarded(kind: type[Step]) -> type[Step]:
    """The kind, with its mistakes kept to its own step."""

    class Guarded(kind):  # type: ignore[valid-type, misc]
        def faults(self) -> Iterator[str]:
            try:
                yield from super().faults()
            except Exception as error:
                yield f"the kind could not check its settings ({type(error).__name__}: {error})."

        async def run(self, attempt: Attempt) -> Any:
            output = await super().run(attempt)
            try:
                # The entries of a dataset were checked as it was saved.
                check_json(None if isinstance(output, Dataset) else output)
                check_json(attempt.writes)
            except ValueError as error:
                message = f"The step's output is not JSON. {error}"
                raise StepError(message, cause="the output is not JSON", retry=False) from None
            # The engine asks again, but outside the attempt, where an exception would stop the whole run.
            self.port(output)
            return output

    return Guarded
