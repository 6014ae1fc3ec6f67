"""Backups: a zip of the store, as a SQLite file whatever it runs on, and of the models trained on site."""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import sqlalchemy as sa
from pydantic import ValidationError

from app.errors import ConflictError, GranairError, InputError, UnavailableError
from app.service.depot import Depot
from app.store.database import Store
from app.store.operations.copying import copy_store
from app.store.operations.keys import Key, list_keys
from app.store.operations.model_versions import model_files
from app.store.operations.safeguards import Safeguards
from app.store.operations.sessions import end_all_sessions
from app.store.warehouses import warehouse_ids

STORE_NAME = "granair.db"
DRAFT_PREFIX = ".granair-draft-"
SCHEDULED_NAME = "granair-%Y%m%dT%H%M%SZ.zip"
BACKUP_EVERY = timedelta(days=1)
RESERVE_BYTES = 500_000_000
ROOM_FACTOR = 5  # the unpacked copy and its zip lie side by side for a moment


class Restored(NamedTuple):
    warehouses: list[str]
    working_keys: list[Key]
    gas_kept_in: list[str]  # the warehouses in which the replaced store knew of more gas than the backup
    saved_before: Path | None  # the backup of what the store held, if it held anything


def write_backup(depot: Depot, path: Path) -> list[str]:
    """Of one moment, while the service runs; the file appears whole or not at all. Returns the warehouses in it."""
    if path.exists() and not _is_backup(path):
        raise ConflictError(f"{path} is already there and is no Granair backup, so it is left as it is")
    with _draft_folder(path.parent) as folder:
        if path.exists() and (lost := _warehouses_in(path, folder) - set(depot.warehouses())):
            raise ConflictError(
                f"{path} holds warehouse {min(lost)!r}, which {depot.store} lacks, so it is left as it is"
            )
        with _scratch_store(folder) as copy, depot.store.read() as source, copy.write() as target:
            try:
                copy_store(source, target)
            except (sa.exc.DBAPIError, ValueError) as error:  # the fault may be at either end
                cause = getattr(error, "orig", error)
                raise UnavailableError(f"the store {depot.store} cannot be copied to {path.parent}: {cause}") from error
            saved, models = warehouse_ids(target), model_files(target)
        draft = folder / "backup.zip"
        draft.touch(0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                archive.write(folder / STORE_NAME, STORE_NAME)
                for model in (depot.models_folder / name for name in models):
                    if model.is_file():  # a lost model is reported where it is loaded; the readings must still be saved
                        archive.write(model, f"models/{model.name}")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return saved


def restore_backup(depot: Depot, path: Path, *, replace: bool = False) -> Restored:
    """All or nothing. Revoked keys stay revoked, houses under gas stay so, and everybody is signed out."""
    with depot.store.lock("worker"), depot.store.lock("import"), _draft_folder(depot.models_folder) as folder:
        with depot.store.read() as connection:
            occupied = bool(warehouse_ids(connection) or list_keys(connection))
        if occupied and not replace:
            raise ConflictError(f"the store {depot.store} is not empty; --replace saves it and then replaces it")
        _unpack(path, folder)
        with _scratch_store(folder) as copy, copy.read() as source:
            with _unless_unreadable():
                before = save_before(depot, "restore") if occupied else None
            with depot.store.write() as target:
                with _unless_unreadable():
                    safeguards = Safeguards.of(target, datetime.now(UTC))
                for model in folder.glob("models/*.safetensors"):
                    model.replace(depot.models_folder / model.name)
                copy_store(source, target)
                end_all_sessions(target)
                gas_kept_in = safeguards.put_back(target)
                keys = [key for key in list_keys(target) if not key.revoked_at]
            return Restored(warehouse_ids(source), keys, gas_kept_in, before)


def save_before(depot: Depot, deed: str) -> Path:
    path = depot.backup_folder / f"before-{deed}-{datetime.now(UTC):%Y%m%dT%H%M%S%fZ}.zip"
    write_backup(depot, path)
    return path


def scheduled_backups(depot: Depot) -> dict[datetime, Path]:
    """Oldest first. Other files in the folder are never touched."""
    found = {}
    for path in sorted(depot.backup_folder.glob("granair-????????T??????Z.zip")):
        try:
            found[datetime.strptime(path.name, SCHEDULED_NAME).replace(tzinfo=UTC)] = path
        except ValueError:
            continue
    return found


def backup_is_due(depot: Depot, now: datetime) -> bool:
    wanted = depot.settings.backups_kept > 0 and bool(depot.warehouses())
    return wanted and not any(now - BACKUP_EVERY < time <= now for time in scheduled_backups(depot))


def write_scheduled_backup(depot: Depot, now: datetime) -> None:
    """Older ones go only once the new one is whole. A backup must not be what fills the disk."""
    folder, earlier = depot.backup_folder, list(scheduled_backups(depot).values())
    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.glob(f"{DRAFT_PREFIX}*"):
        if abs(now.timestamp() - abandoned.stat().st_mtime) > BACKUP_EVERY.total_seconds() / 2:
            shutil.rmtree(abandoned, ignore_errors=True)
    needed = RESERVE_BYTES + ROOM_FACTOR * (earlier[-1].stat().st_size if earlier else 0)
    if (free := shutil.disk_usage(folder).free) < needed:
        raise GranairError(f"{folder} has {free / 1e6:,.0f} MB free, and a backup needs {needed / 1e6:,.0f}")
    newest = folder / now.strftime(SCHEDULED_NAME)
    write_backup(depot, newest)
    earlier = [path for path in earlier if path != newest]
    for path in earlier[: max(len(earlier) + 1 - max(depot.settings.backups_kept, 1), 0)]:
        path.unlink()


@contextmanager
def _unless_unreadable() -> Iterator[None]:
    try:
        yield
    except (UnavailableError, ValidationError) as error:
        cause = "a record of gas in the store is damaged" if isinstance(error, ValidationError) else error
        raise UnavailableError(
            f"{cause}. Nothing was changed. In place of a damaged store, restore into an empty one: "
            f"move {STORE_NAME} and its -wal and -shm files away, or name a new MySQL database"
        ) from error


@contextmanager
def _draft_folder(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=DRAFT_PREFIX, dir=parent) as folder:
        yield Path(folder).resolve()


def _scratch_store(folder: Path) -> closing[Store]:
    return closing(Store(f"sqlite:///{folder / STORE_NAME}", scratch=True))


def _warehouses_in(path: Path, scratch: Path) -> set[str]:
    with _draft_folder(scratch) as folder:
        _unpack(path, folder)
        with _scratch_store(folder) as copy, copy.read() as connection:
            return set(warehouse_ids(connection))


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return STORE_NAME in archive.namelist()
    except (zipfile.BadZipFile, IsADirectoryError):
        return False


def _unpack(path: Path, folder: Path) -> None:
    damaged = InputError(f"{path} is damaged or is no Granair backup; nothing was changed")
    if not _is_backup(path):
        raise damaged
    try:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)  # which checks every file's checksum
        with sa.create_engine(f"sqlite:///{folder / STORE_NAME}", poolclass=sa.NullPool).connect() as connection:
            connection.exec_driver_sql("SELECT version_num FROM alembic_version").one()
    except (zipfile.BadZipFile, zlib.error, EOFError, sa.exc.SQLAlchemyError):
        raise damaged from None
