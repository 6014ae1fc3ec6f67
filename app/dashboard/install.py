"""Adds the dashboard, and what browsers need, to the application."""

from fastapi import FastAPI

from app.service.depot import Depot


def install_dashboard(app: FastAPI, depot: Depot) -> None:
    pass
