"""Request bodies of readings. Parsed, a large one takes twenty times its size, and holds up every other request.

So a large body goes to disk, and is worked through by a child process with a limit on its memory, one at a time.
"""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from anyio import CapacityLimiter, to_thread
from fastapi import Request

from app.errors import TooLargeError
from app.service.depot import Depot
from app.service.intake.imports import ImportReport, arrival
from app.service.worker.children import TooMuchMemoryError, run_in_child
from app.sources.files.formats import is_workbook
from app.sources.limits import MAX_REQUEST_MEMORY_BYTES, SMALL_REQUEST_BYTES
from app.wording.callers import NotForKeepers
from app.wording.messages import Message

Body = bytes | Path
SEND_IN_PARTS = Message(
    "send_in_parts",
    "send it in parts{other_way}",
    other_way=NotForKeepers(Message("or_command", ", or use granair import")),
)
_one_at_a_time = CapacityLimiter(1)  # those who wait for it take no thread from other requests


async def take_in(request: Request, depot: Depot, work: Callable[..., ImportReport]) -> ImportReport:
    """Calls `work(depot, body, arrived)`. It may be sent to another process, so it is no closure."""
    async with _received(request) as body:
        if isinstance(body, bytes):
            return await to_thread.run_sync(work, depot, body, None)
        arrived = await to_thread.run_sync(arrival, depot)

        def in_child() -> ImportReport:
            return run_in_child(work, depot.settings, body, arrived, niceness=0, max_bytes=MAX_REQUEST_MEMORY_BYTES)

        try:
            return await to_thread.run_sync(in_child, limiter=_one_at_a_time)
        except TooMuchMemoryError as error:
            raise TooLargeError(
                Message(
                    "request_too_large_to_read",
                    "The request is too large to read, as {cause}; {remedy}",
                    cause=error.message,
                    remedy=SEND_IN_PARTS,
                )
            ) from None


@asynccontextmanager
async def _received(request: Request) -> AsyncIterator[Body]:
    """A workbook counts as large, since its size says nothing of what it unpacks to."""
    chunks, start = request.stream(), bytearray()
    async for chunk in chunks:
        start += chunk
        if len(start) > SMALL_REQUEST_BYTES:
            break
    if len(start) <= SMALL_REQUEST_BYTES and not is_workbook(bytes(start[:8])):
        yield bytes(start)
        return
    with TemporaryDirectory(prefix="granair-") as folder:
        path = Path(folder, "upload")
        with path.open("wb") as file:
            file.write(start)
            async for chunk in chunks:
                file.write(chunk)
        yield path
