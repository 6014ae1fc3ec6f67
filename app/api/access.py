"""Who is calling, and what they may do. Routers made here check the key before anything is read."""

import hmac
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from app.service.admin.keys import Key, Role, find_key
from app.service.admin.sessions import session_key
from app.service.depot import Depot
from app.wording.messages import Message, Term

CSRF_HEADER = "X-CSRF-Token"

_bearer = HTTPBearer(auto_error=False, description="A key from `granair key create`")


def router_for(role: Role, tag: str) -> APIRouter:
    """Routes that need at least `role`."""

    class KeyedRoute(APIRoute):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(
                *arguments, **{**options, "openapi_extra": {**(options["openapi_extra"] or {}), "x-role": role}}
            )

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def check_then_handle(request: Request) -> Response:
                # Not a dependency: FastAPI reads and parses the body before it runs those.
                await _check_key(request, role)
                return await handle(request)

            return check_then_handle

    return APIRouter(route_class=KeyedRoute, tags=[tag], dependencies=[Depends(_bearer)])


def cookie_name(request: Request) -> str:
    """Browsers share cookies between a host's ports, and a demo must not sign anybody out of the real service."""
    return f"granair_{request.url.port or 'key'}"


def csrf_token(secret: str) -> str:
    return hmac.new(secret.encode(), b"csrf", "sha256").hexdigest()


def session_token(request: Request) -> str:
    return request.cookies.get(cookie_name(request), "")


async def presented_key(request: Request) -> tuple[Key | None, str]:
    """The key in the Authorization header, or else that of the dashboard's session, and the secret that was sent."""
    find: Callable[[Depot, str], Key | None]
    if "authorization" in request.headers:
        credentials = await _bearer(request)
        find, secret = find_key, credentials.credentials if credentials else ""
    else:
        find, secret = session_key, session_token(request)
    return await run_in_threadpool(find, request.app.state.depot, secret) if secret else None, secret


async def _check_key(request: Request, role: Role) -> None:
    key, secret = await presented_key(request)
    if key is None:
        raise HTTPException(
            401,
            Message("key_needed", "Send a valid key as 'Authorization: Bearer KEY'"),
            {"WWW-Authenticate": "Bearer"},
        )
    request.state.key = key  # before it may be refused, for the audit log
    if request.method != "GET" and "authorization" not in request.headers:
        sent = request.headers.get(CSRF_HEADER, "")
        if not hmac.compare_digest(sent.encode(), csrf_token(secret).encode()):
            raise HTTPException(
                403,
                Message(
                    "csrf_token_needed",
                    "A change made with the sign-in cookie needs the header {header}",
                    header=CSRF_HEADER,
                ),
            )
    if not key.may_act_as(role):
        raise HTTPException(
            403,
            Message(
                "role_too_low",
                "This needs the role {needed}; the key has the role {role}",
                needed=Term(role),
                role=Term(key.role),
            ),
        )


async def _depot(request: Request) -> Depot:
    depot: Depot = request.app.state.depot
    return depot


async def _author(request: Request) -> str:
    return f"key:{request.state.key.name}"


ThisDepot = Annotated[Depot, Depends(_depot)]
Author = Annotated[str, Depends(_author)]


def _known_warehouse(depot: ThisDepot, warehouse_id: Annotated[str, Path(examples=["house-1"])]) -> str:
    return depot.warehouses(warehouse_id)[0]


KnownWarehouse = Annotated[str, Depends(_known_warehouse)]
RecordId = Annotated[int, Path(ge=1, lt=2**53)]
