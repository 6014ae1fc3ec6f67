"""Who is calling, and what they may do. Routers made here check the key before anything is read."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from app.service.depot import Depot
from app.store.keys import Key, Role, find_key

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
                request.state.key = await _check_key(request, role)
                return await handle(request)

            return check_then_handle

    return APIRouter(route_class=KeyedRoute, tags=[tag], dependencies=[Depends(_bearer)])


async def _check_key(request: Request, role: Role) -> Key:
    def look_up(secret: str) -> Key | None:
        with request.app.state.depot.store.read() as connection:
            return find_key(connection, secret)

    credentials = await _bearer(request)
    key = await run_in_threadpool(look_up, credentials.credentials) if credentials else None
    if key is None:
        raise HTTPException(401, "Send a valid key as 'Authorization: Bearer KEY'", {"WWW-Authenticate": "Bearer"})
    if not key.may_act_as(role):
        raise HTTPException(403, f"This needs the role {role}; the key has the role {key.role}")
    return key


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
