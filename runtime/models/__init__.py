"""Calling models. The heavy libraries load on first use, so a flow without a model never pays for them."""

from runtime.models.choice import Models
from runtime.models.connection import Connection, Price, environment_connection

__all__ = ["Connection", "Models", "Price", "environment_connection"]
