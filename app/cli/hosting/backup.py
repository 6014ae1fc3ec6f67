"""`granair backup`, `restore` and `openapi`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import audit_command, open_depot
from app.errors import NotFoundError


def backup(file: Annotated[Path, typer.Argument(help="A zip file")]) -> None:
    """Save the store and the models trained here. The service may be running."""
    from app.service.jobs.backup import write_backup

    depot = open_depot()
    if not depot.warehouses():
        raise NotFoundError(f"the store {depot.store} has no warehouses to save; is this the service's folder?")
    print(f"Saved {len(write_backup(depot, file))} warehouses to {file}. The settings are not in it.")


def restore(
    file: Annotated[Path, typer.Argument(help="Made by `granair backup` or by the service")],
    replace: Annotated[bool, typer.Option("--replace", help="Save what the store holds, then replace it")] = False,
) -> None:
    """Fill the store from a backup, be either SQLite or MySQL. Stop the service first."""
    from app.service.jobs.backup import restore_backup

    depot = open_depot()
    restored = restore_backup(depot, file, replace=replace)
    audit_command(depot)
    print(f"Restored {len(restored.warehouses)} warehouses, with their keys, into {depot.store}.")
    keys = ", ".join(f"{key.name} ({key.role})" for key in restored.working_keys)
    print(f"Keys that work now: {keys or 'none'}. Everybody is signed out of the dashboard.")
    if restored.gas_kept_in:
        print(f"Newer records of gas than the backup's were kept for: {', '.join(restored.gas_kept_in)}.")
    if restored.saved_before:
        print(f"What it held before is saved in {restored.saved_before}.")
    else:
        print("Fumigations and revocations since the backup are not in it: enter them before you start the service.")


def openapi() -> None:
    """Print the REST API's OpenAPI schema."""
    from app.api.application import create_app
    from app.service.depot import scratch_depot

    with scratch_depot() as depot:
        print(json.dumps(create_app(depot).openapi(), indent=1))
