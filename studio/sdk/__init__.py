"""What other Python packages may import. It loads no Django."""

from graph.kinds import KindInfo, setting
from runtime.errors import StepError
from runtime.step import Attempt, Step

__all__ = ["Attempt", "KindInfo", "Step", "StepError", "setting"]
