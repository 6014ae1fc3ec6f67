"""Puts the routes together."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect

from app.api.auditing import Auditing
from app.api.body_limit import BodyLimit
from app.api.cancelling import Uploads
from app.api.docs_page import install_docs
from app.api.problems import MEDIA_TYPE, Problem, problem_response
from app.api.response_headers import LanguageAndHeaders
from app.api.routes import (
    advice,
    depot_plan,
    fields,
    forecasts,
    layout,
    metrics,
    operation,
    place_history,
    readings,
    records,
    reports,
    session,
    warehouses,
    what_if,
)
from app.dashboard import pages
from app.errors import GranairError
from app.service.depot import Depot

_MODULES = (
    warehouses,
    layout,
    advice,
    depot_plan,
    what_if,
    forecasts,
    readings,
    operation,
    metrics,
    session,
    fields,
    place_history,
    reports,
    records,
)
ROUTERS = [router for module in _MODULES for router in module.ROUTERS]


def create_app(depot: Depot) -> FastAPI:
    problems = {
        "description": "An RFC 9457 problem document",
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    app = FastAPI(
        title="Granair",
        description="Ventilation advice for grain depots. `x-role` is the least role that a route needs.",
        version=version("granair"),
        openapi_url=None,
        responses={"default": problems},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.depot, app.state.uploads = depot, Uploads()
    app.add_middleware(Auditing, depot=depot)
    app.add_middleware(BodyLimit)
    app.add_middleware(LanguageAndHeaders)
    app.add_middleware(GZipMiddleware, minimum_size=4000, compresslevel=1, thread_minimum_size=32_000)
    if origins := depot.settings.cors_origins:  # they send a key of their own; the cookie never counts for them
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["Authorization"])
    for kind in (GranairError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, problem_response)
    for router in ROUTERS:
        app.include_router(router, prefix="/api/v1")
    app.include_router(pages.router)
    install_docs(app)

    @app.get("/healthz", tags=["service"])
    async def healthz() -> dict[str, str]:
        """Answers while the process lives, and needs no key."""
        return {"status": "ok"}

    return app
