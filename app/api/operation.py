"""The service itself: its jobs and models."""

from typing import Annotated

from fastapi import Body, Request
from pydantic import BaseModel, Field

from app.api.access import Author, KnownWarehouse, ThisDepot, router_for
from app.api.paging import Page, Paging
from app.service import model_choice
from app.store.jobs import Job, JobRun, list_runs, request_run
from app.store.model_versions import ModelVersion
from app.store.notes import read_note

viewer, operator, admin = (router_for(role, "service") for role in ("viewer", "operator", "admin"))
ROUTERS = [viewer, operator, admin]


class ModelChoice(BaseModel):
    name: str = Field(max_length=64, description="A version's name, `paper` for the newest of those, or `shipped`")


class Status(BaseModel):
    device: str | None = Field(None, description="Where the networks run; null until a worker has started")
    scan: str | None = Field(None, description="The back end of the selective scan")


@viewer.get("/status")
def get_status(depot: ThisDepot) -> Status:
    with depot.store.read() as connection:
        return Status(**read_note(connection, "device") or {})


@viewer.get("/openapi.json", include_in_schema=False)
def get_openapi(request: Request) -> dict[str, object]:
    schema: dict[str, object] = request.app.openapi()
    return schema


@viewer.get("/jobs")
def list_jobs(depot: ThisDepot, paging: Paging, job: Job | None = None) -> Page[JobRun]:
    """The history of job runs, newest first."""
    with depot.store.read() as connection:
        return paging.of(*list_runs(connection, job, paging.offset, paging.limit))


@operator.post("/jobs/{job}", status_code=202)
def run_job(depot: ThisDepot, job: Job, author: Author) -> JobRun:
    """Asks the worker to run a job now. Follow it in the history."""
    with depot.store.write() as connection:
        return request_run(connection, job, author)


@viewer.get("/warehouses/{warehouse_id}/models")
def list_models(depot: ThisDepot, warehouse_id: KnownWarehouse, paging: Paging) -> Page[ModelVersion]:
    """The forecasters trained on this warehouse, newest first. If none is active, the shipped one serves."""
    return paging.cut(model_choice.versions(depot, warehouse_id)[::-1])


@admin.put("/warehouses/{warehouse_id}/models/active")
def choose_model(
    depot: ThisDepot, warehouse_id: KnownWarehouse, choice: Annotated[ModelChoice, Body(examples=[{"name": "shipped"}])]
) -> ModelChoice:
    """Chooses the forecaster that serves this warehouse, or rolls back to an earlier one."""
    return ModelChoice(name=model_choice.use_version(depot, warehouse_id, choice.name))
