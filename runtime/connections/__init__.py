"""Where model servers are, and which of them a step means."""

from runtime.connections.choice import Models
from runtime.connections.connection import Connection, Price, environment_connection

__all__ = ["Connection", "Models", "Price", "environment_connection"]
