"""Which connection and model a step gets."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from graph.values import quote
from graph.wording import listed, suggestion
from runtime.connections.connection import Connection

NO_CONNECTION = (
    "There is no model connection. Add one on the Connections page, or set OPENAI_API_KEY "
    "(or OPENAI_BASE_URL, for a server of your own) and LOOPSTUDIO_MODEL."
)


class Unavailable(Exception):
    """A step cannot be given a model. Its text says how to fix that."""


@dataclass(frozen=True)
class Models:
    """The connections that one run may use."""

    default: Connection | None = None
    named: Mapping[str, Connection] = field(default_factory=dict)

    def connection(self, name: str | None) -> Connection:
        found = self.named.get(name) if name else self.default
        if found is None:
            raise Unavailable(self._unknown(name) if name else NO_CONNECTION)
        if fault := found.fault():
            raise Unavailable(fault)
        return found

    def choose(self, connection: str | None, model: str | None) -> tuple[Connection, str]:
        found = self.connection(connection)
        if chosen := model or found.model:
            return found, chosen
        remedy = "set LOOPSTUDIO_MODEL" if found.from_environment else f"give {found.label} a default model"
        raise Unavailable(f'No model is chosen. Fill in the step\'s "model", or {remedy}.')

    def _unknown(self, name: str) -> str:
        known = suggestion(name, self.named) or (f" The connections are {listed(self.named)}." if self.named else "")
        return f"There is no connection {quote(name)}.{known} Pick another, or add it on the Connections page."
