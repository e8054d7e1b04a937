"""Values that wait in a temporary file, to be read back in any order once all have been added."""

import marshal
from array import array
from tempfile import TemporaryFile
from typing import Any


class Spool:
    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._starts = array("Q", [0])

    def add(self, value: Any) -> None:
        self._starts.append(self._starts[-1] + self._file.write(marshal.dumps(value)))

    def read(self, place: int) -> Any:
        start = self._file.seek(self._starts[place])
        return marshal.loads(self._file.read(self._starts[place + 1] - start))

    def close(self) -> None:
        self._file.close()
