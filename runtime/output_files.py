"""The names of the files that `output_file` saves. Several may ask for one name, and all are kept."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path, PurePosixPath

from graph.plan import Plan, PlanNode
from runtime.records import ItemPath

# Most file systems allow this many bytes for one part of a path.
LONGEST_PART = 255
LONGEST_EXTENSION = 12
# On these systems "Lee.txt" and "lee.txt" are usually one file.
as_on_disk: Callable[[str], str] = str.casefold if sys.platform in ("darwin", "win32") else str

Content = bytes | Path
"""What is saved. A path is that of a stored file, which may be large."""


@dataclass(frozen=True)
class OutputFile:
    wanted: str
    order: ItemPath
    """Says which step of which item saved it, and sorts as a sequential run would go."""
    mark: str
    """Tells it from others that want its name."""

    def names(self) -> Iterator[str]:
        """In order of preference: "Lee.txt", "Lee (item 3).txt", "Lee (item 3, 2).txt" and so on."""
        yield self.wanted
        path = PurePosixPath(self.wanted)
        extension = path.suffix if len(path.suffix) <= LONGEST_EXTENSION else ""
        stem = path.name.removesuffix(extension).encode()
        for mark in chain([self.mark], (f"{self.mark}, {number}" for number in count(2))):
            ending = f" ({mark}){extension}"
            yield str(path.with_name(stem[: LONGEST_PART - len(ending.encode())].decode(errors="ignore") + ending))


def order_of(plan: Plan, node: PlanNode, path: ItemPath) -> ItemPath:
    """With the path of an item further out, it is how the order of each of the node's files in that item begins."""
    positions = [each.position for each in (node, *plan.loops_around(node))][::-1]
    return (*chain.from_iterable(zip(positions, path, strict=False)), positions[len(path)])


def mark_of(node: PlanNode, path: ItemPath, *, is_only_saver: bool) -> str:
    """The item's number, after the step's id if other steps save files too.

    A bare number would give the names that browsers give to downloads, which a script must not write over.
    """
    item = "item " + "-".join(str(index + 1) for index in path) if path else ""
    return item if is_only_saver and item else f"{node.id} {item}".strip()


def renames_for(file: OutputFile, holder_of: Callable[[str], OutputFile | None]) -> list[tuple[OutputFile, str]]:
    """Names a file, which comes last, after each that must make way for it.

    The later in order has a name that two want, and the earlier moves on to its next. So the names in the end do not
    depend on which file came first.
    """
    taken: dict[str, OutputFile] = {}
    nameless: OutputFile | None = file
    while nameless:
        for name in nameless.names():
            holder = taken.get(name) or holder_of(name)
            if holder is None or holder.order <= nameless.order:
                break
        taken[name] = nameless
        nameless = holder if holder and holder.order != file.order else None
    return [(each, name) for name, each in reversed(taken.items())]
