"""Adds the dashboard, and what browsers need, to the application."""

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware

from app.api import fields, reports, session
from app.dashboard import pages
from app.dashboard.answers import Answers
from app.service.depot import Depot


def install_dashboard(app: FastAPI, depot: Depot) -> None:
    for router in (*session.ROUTERS, *fields.ROUTERS, *reports.ROUTERS):
        app.include_router(router, prefix="/api/v1")
    app.include_router(pages.router)
    app.add_middleware(Answers)
    app.add_middleware(GZipMiddleware, minimum_size=4000, compresslevel=1)
    if origins := depot.settings.cors_origins:  # they send a key of their own; the cookie never counts for them
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["Authorization"])
