"""What a flow gets of a reply: JSON, text, a file, a page's words or rows."""

import asyncio
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from graph.files import is_file, without_files
from graph.values import as_text
from runtime.documents.file import File
from runtime.errors import StepError
from runtime.files import Files
from runtime.network.masking import Masks
from runtime.tables import Reading
from runtime.web.bodies import BadlyEncoded, NotText
from runtime.web.downloads import LARGEST_IN_MEMORY, as_file, check_for_secrets, starts_as_text
from runtime.web.pages import words_of
from runtime.web.reply import Reply, body_of, check_status
from runtime.web.rows import rows_of

ReadAs = Literal["auto", "page", "file", "rows"]
NOTATION = "notation"
"""The key under which a stored result has `Rows.notation`. The step's output lacks it."""
T = TypeVar("T")


async def output_of(reply: Reply, address: str, read_as: ReadAs, files: Files, masks: Masks) -> dict[str, Any]:
    """Raises StepError unless the status is 2xx. `address` is where the reply came from, masked."""
    body = await _off_loop(reply, lambda: _body(reply, address, read_as, masks))
    if read_as == "page" and isinstance(body, File):
        body = await words_of(body, None, address, masks)
    elif read_as == "page" and isinstance(body, str):
        file = await _off_loop(reply, lambda: as_file(reply.body.content, reply.headers, address, masks, is_text=True))
        body = await words_of(file, body, address, masks)
    elif isinstance(body, File):
        await asyncio.to_thread(check_for_secrets, body, masks)
        with body.open() as content:
            body = await files.save(body.name, content, body.label)
    return {"status": reply.status, "headers": masks.value(without_files(reply.headers)), "body": body}


async def rows_output(reply: Reply, address: str, reading: Reading, masks: Masks) -> tuple[dict[str, Any], list[str]]:
    """As `output_of`, with the notes on how the rows were read."""
    await _off_loop(reply, lambda: check_status(reply, masks))
    rows = await asyncio.to_thread(rows_of, reply.body.content, reply.headers, address, reading, masks)
    output = {"status": reply.status, "headers": masks.value(without_files(reply.headers)), "body": rows.entries}
    return output | ({NOTATION: rows.notation} if rows.notation else {}), rows.notes


async def stored_reply(output: dict[str, Any], files: Files) -> Reply:
    """The reply of which that output was made."""
    if is_file(body := output["body"]):
        return Reply(output["status"], output["headers"], await files.find(body))
    text = await asyncio.to_thread(as_text, body)
    return Reply(output["status"], output["headers"], File("", text.encode(errors="replace")))


async def as_page(output: dict[str, Any], address: str, files: Files, masks: Masks) -> dict[str, Any]:
    """For an output that was stored as the reply came."""
    body, headers = output["body"], output["headers"]
    if is_file(body):
        file = await files.find(body)
        return output | {"body": await words_of(file, None, address, masks)}
    if not isinstance(body, str):
        return output
    file = await asyncio.to_thread(as_file, body.encode(errors="replace"), headers, address, masks, is_text=True)
    return output | {"body": await words_of(file, body, address, masks)}


async def _off_loop(reply: Reply, work: Callable[[], T]) -> T:
    """Parsing and masking a large reply would hold up the other runs on the event loop."""
    return await asyncio.to_thread(work) if reply.body.size > LARGEST_IN_MEMORY else work()


def _body(reply: Reply, address: str, read_as: ReadAs, masks: Masks) -> Any:
    """JSON, text or a File."""
    check_status(reply, masks)
    try:
        if read_as != "file":
            return body_of(reply, masks)
    except BadlyEncoded as found:
        raise StepError(
            f"The service answered {reply.status_line} with {found} ({reply.body.size:,} bytes), and calls it text. "
            "To keep its bytes, set Read as to File.",
            cause="the reply is not text",
            retry=False,
        ) from None
    except NotText:
        pass
    is_text = read_as == "file" and starts_as_text(reply.body, reply.headers.get("content-type", ""))
    return as_file(reply.body.content, reply.headers, address, masks, is_text=is_text)
