"""Refuses request bodies past the limit, before or while they arrive.

Starlette's own limit answers in plain text, where clients are promised a problem document.
"""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from app.api.problems import Refusal
from app.api.uploads import SEND_IN_PARTS
from app.sources.limits import MAX_REQUEST_BYTES, MEGABYTE
from app.wording.messages import Message


class BodyLimit:
    def __init__(self, app: ASGIApp, max_bytes: int = MAX_REQUEST_BYTES) -> None:
        self.app, self.max_bytes = app, max_bytes
        self.detail = Message(
            "request_too_large",
            "A request may have at most {limit_mb:g} MB; {remedy}",
            limit_mb=self.max_bytes / MEGABYTE,
            remedy=SEND_IN_PARTS,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared = Headers(scope=scope).get("content-length", "") if scope["type"] == "http" else ""
        if declared.isdecimal() and float(declared) > self.max_bytes:
            await Refusal(413, self.detail, {"Connection": "close"}).document()(scope, receive, send)
            return
        received = 0

        async def counted() -> Event:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self.max_bytes:  # the one kind of error that FastAPI lets through while it reads a body
                raise HTTPException(413, self.detail, {"Connection": "close"})
            return message

        await self.app(scope, counted, send)
