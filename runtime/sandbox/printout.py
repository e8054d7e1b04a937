from runtime.sandbox.abilities import MAX_PRINTED


class Printout:
    """Keeps the start of what is printed, and counts the rest."""

    def __init__(self) -> None:
        self._kept, self._length = "", 0

    def write(self, stream: str, text: str) -> None:
        self._kept += text[: MAX_PRINTED - len(self._kept)]
        self._length += len(text)

    def __str__(self) -> str:
        dropped = self._length - len(self._kept)
        return f"{self._kept}\n… and {dropped:,} more characters" if dropped else self._kept
