"""Answers each request in the language that it asks for, and keeps private answers out of caches."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.language import Language, speaking
from app.wording.callers import answering

_WISH = re.compile(r"(?:^|,)\s*(zh|en)\b[\w-]*\s*(?:;\s*q=([01](?:\.\d*)?))?")


def wished_language(accept_language: str) -> Language:
    wishes = [(float(weight or 1), code) for code, weight in _WISH.findall(accept_language.lower())]
    weight, code = max(wishes, key=lambda wish: wish[0], default=(0, "en"))
    return "zh" if weight and code == "zh" else "en"


@contextmanager
def addressing(headers: Headers) -> Iterator[None]:
    """Programs send their key. The dashboard has a cookie instead."""
    with (
        speaking(wished_language(headers.get("accept-language", ""))),
        answering("request" if "authorization" in headers else "form"),
    ):
        yield


class LanguageAndHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["X-Content-Type-Options"] = "nosniff"
                if "Cache-Control" not in headers:
                    headers["Cache-Control"] = "no-store"
                    headers.add_vary_header("Accept-Language")
            await send(message)

        with addressing(Headers(scope=scope) if scope["type"] == "http" else Headers()):
            await self.app(scope, receive, with_headers)
