"""Options that several commands share."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.output import author
from app.errors import NotFoundError
from app.loading import importing

if TYPE_CHECKING:
    from app.service.depot import Depot

Warehouse = Annotated[str, typer.Option(metavar="ID", help="The warehouse", show_default=False)]
AnyWarehouse = Annotated[str | None, typer.Option(metavar="ID", help="Only this warehouse")]
Number = Annotated[int, typer.Argument(metavar="NUMBER", min=1, max=2**53, help="As listed")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, as the REST API gives it")]
OutFile = Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .xlsx file", show_default=False)]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="The same seed gives the same result")]


def group(text: str) -> typer.Typer:
    return typer.Typer(help=text, no_args_is_help=True, rich_markup_mode=None)


def open_depot(warehouse_id: str | None = None) -> "Depot":
    """Fails if the warehouse named does not exist."""
    with importing():
        from app.service.depot import Depot

    depot = Depot.open()
    if warehouse_id is not None and warehouse_id not in (known := depot.warehouses()):
        listed = f"there are: {', '.join(known[:20])}" if known else f"the store {depot.store} is empty"
        raise NotFoundError(f"there is no warehouse {warehouse_id!r}; {listed}")
    return depot


def audit_command(depot: "Depot") -> None:
    """For a command that has changed something. No command takes a secret as an argument."""
    from app.service.admin.audit_log import record_action

    record_action(depot, author(), shlex.join(["granair", *sys.argv[1:]]))
