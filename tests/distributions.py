"""Installs a small package into a folder, as pip would."""

WORD_COUNT = """
from studio.sdk import Attempt, KindInfo, Step, StepError, setting


class WordCount(Step):
    info = KindInfo("word_count", "Count words", "Counts the words of a text.", "Data", "type", "gray")

    text: str = setting("Words to count", fill="text", widget="text")
    shortest: int = setting("Shortest word", 1, ge=1)

    async def run(self, attempt: Attempt) -> int:
        return sum(len(word) >= self.shortest for word in self.text.split())
"""

DEADLY = """
import os
import signal

from studio.sdk import Attempt, KindInfo, Step


class Deadly(Step):
    info = KindInfo("deadly", "Die", "Ends its process as a lack of memory would.", "Data", "type", "gray")

    async def run(self, attempt: Attempt) -> None:
        os.kill(os.getpid(), signal.SIGKILL)
"""

SAVE_FILE = """
from studio.sdk import Attempt, KindInfo, Step, setting


class Kind(Step):
    info = KindInfo("save_file", "Save a file", "Makes a file of a text.", "Data", "type", "gray")

    text: str = setting("Text", fill="text", widget="text")

    async def run(self, attempt: Attempt) -> dict:
        return await attempt.files.save("note.txt", self.text.encode())
"""

READ_FILE = """
from typing import Any

from studio.sdk import Attempt, KindInfo, Step, setting


class Kind(Step):
    info = KindInfo("read_file", "Read a file", "Gives a file's text.", "Data", "type", "gray")

    file: Any = setting("File", fill="value")

    async def run(self, attempt: Attempt) -> str:
        return (await attempt.files.read(self.file)).decode()
"""

NUMBERED = """
from studio.sdk import Attempt, KindInfo, Step, setting


class Kind(Step):
    info = KindInfo("numbered", "Number rows", "Gives that many rows, each with one file.", "Data", "type", "gray")

    recorded = True

    count: int = setting("Rows")

    async def run(self, attempt: Attempt):
        file = await attempt.files.save("inside.txt", b"inside a dataset")
        return await attempt.datasets.save({"n": number, "file": file} for number in range(self.count))
"""


def install(folder, package, source, kind="WordCount"):
    record = folder / f"{package}-1.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[loopstudio.kinds]\nkind = {package}:{kind}\n")
    (folder / f"{package}.py").write_text(source)
