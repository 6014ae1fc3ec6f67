"""Serves reads nearly one at a time. Threads that fight over the interpreter are slower, and some wait far longer."""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

AT_ONCE = 2
PATIENCE_S = 1  # then it goes ahead anyway, so that reads which hang on the store hold up no others


class TakingTurns:
    def __init__(self, app: ASGIApp) -> None:
        self.app, self._turns = app, asyncio.Semaphore(AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_turn = False
        if scope.get("method") == "GET" and scope["path"].startswith("/api/"):
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE_S):
                    has_turn = await self._turns.acquire()

        def pass_on() -> None:
            nonlocal has_turn
            if has_turn:
                has_turn = False
                self._turns.release()

        async def pass_on_then_send(message: Message) -> None:
            pass_on()  # a slow client must not keep its turn while it reads
            await send(message)

        try:
            await self.app(scope, receive, pass_on_then_send)
        finally:
            pass_on()
