"""Which trained model serves, and when one should learn again. Nothing here loads a network."""

from datetime import date, datetime

from app.errors import ConflictError, NotFoundError
from app.forecast.history_limits import ADAPT_EVERY_DAYS, MIN_ADAPT_DAYS
from app.service.depot import Depot
from app.store.operations.model_versions import ModelVersion, activate, list_versions
from app.store.readings.series import first_scan_time, last_scan_time
from app.wording.callers import NotForKeepers
from app.wording.messages import Joined, Message

__all__ = ["ModelVersion", "due_to_learn", "find_version", "roll_back", "time_to_learn", "use_version", "versions"]

SHIPPED = "shipped"


def versions(depot: Depot, warehouse_id: str | None) -> list[ModelVersion]:
    """A warehouse's forecasters, or with None the depot's classifiers; oldest first."""
    with depot.store.read() as connection:
        return list_versions(connection, warehouse_id)


def find_version(depot: Depot, warehouse_id: str | None, name: str) -> ModelVersion | None:
    """By name, or the newest of a preset. None is the shipped model."""
    if name == SHIPPED:
        return None
    kept = [version for version in versions(depot, warehouse_id) if version.file_name]
    if found := [version for version in kept if name in (version.name, version.preset)]:
        return found[-1]
    raise NotFoundError(
        Message(
            "no_such_model",
            "no model {name!r} has been trained here{how}; there are: {names}",
            name=name,
            how=NotForKeepers(Message("see_train", " (see `granair train`)")),
            names=Joined([SHIPPED, *(version.name for version in kept)]),
        )
    )


def use_version(depot: Depot, warehouse_id: str | None, name: str) -> str:
    version = find_version(depot, warehouse_id, name)
    with depot.store.write() as connection:
        activate(connection, warehouse_id, version.file_name if version else None)
    return version.name if version else SHIPPED


def roll_back(depot: Depot, warehouse_id: str | None) -> str:
    """To the version before the serving one, passing over those that serve only when chosen."""
    earlier = SHIPPED
    for version in versions(depot, warehouse_id):
        if version.active:
            return use_version(depot, warehouse_id, earlier)
        if version.file_name and version.preset != "paper":
            earlier = version.name
    raise ConflictError(Message("nothing_to_roll_back", "the shipped model is serving; there is nothing to roll back"))


def time_to_learn(depot: Depot, warehouse_id: str, until: datetime, learned_until: date | None) -> bool:
    """Counted in days of readings, so that a house whose feed has stopped is left alone."""
    with depot.store.read() as connection:
        first, last = first_scan_time(connection, warehouse_id), last_scan_time(connection, warehouse_id, until)
    if first is None or last is None or (last - first).days < MIN_ADAPT_DAYS:
        return False
    return learned_until is None or (depot.day(last) - learned_until).days >= ADAPT_EVERY_DAYS


def due_to_learn(depot: Depot, now: datetime) -> list[str]:
    """A warehouse that was given the `paper` preset keeps it."""

    def is_due(warehouse_id: str) -> bool:
        known = versions(depot, warehouse_id)
        if any(version.active and version.preset == "paper" for version in known):
            return False
        tried = [version.learned_until for version in known if version.preset != "paper"]
        return time_to_learn(depot, warehouse_id, now, max(tried, default=None))

    return [warehouse_id for warehouse_id in depot.warehouses() if is_due(warehouse_id)]
