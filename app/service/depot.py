"""What every use case works on: the settings and the store."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from zoneinfo import ZoneInfo

from app.errors import InputError
from app.grain.clock import end_of_day
from app.grain.log import plausible
from app.service.settings import Settings, load_settings
from app.store.database import Store
from app.store.operations.model_versions import ModelVersion
from app.store.warehouses import input_revision, warehouse_ids
from app.wording.messages import Message


@dataclass(frozen=True, eq=False)
class Depot:
    settings: Settings
    store: Store

    @classmethod
    def open(cls, settings: Settings | None = None) -> Self:
        settings = settings or load_settings()
        os.environ.setdefault("NUMBA_CACHE_DIR", str(settings.data_dir.resolve() / "cache"))  # read when it is imported
        return cls(settings, Store(settings.store_url, settings.store_timeout_s))

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.zone

    @property
    def models_folder(self) -> Path:
        return self.settings.data_dir / "models"

    @property
    def backup_folder(self) -> Path:
        return self.settings.backup_dir or self.settings.data_dir / "backups"

    def day(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def model_path(self, version: ModelVersion | None) -> Path | None:
        return self.models_folder / version.file_name if version and version.file_name else None

    def warehouses(self, only: str | None = None) -> list[str]:
        """All of them, or the one named if it exists."""
        with self.store.read() as connection:
            if only is None:
                return warehouse_ids(connection)
            input_revision(connection, only)
            return [only]

    def parse_time(self, text: str, *, date_as_end: bool = False) -> datetime:
        """ISO 8601, in depot time unless it has an offset."""
        try:
            moment = plausible(datetime.fromisoformat(text))
            if date_as_end and len(text) <= len("2025-05-01"):
                return end_of_day(moment.date(), self.zone)
            return moment.replace(tzinfo=moment.tzinfo or self.zone).astimezone(UTC)
        except ValueError:
            raise InputError(
                Message("no_time", "{text!r} is no time: write 2025-05-01 or '2025-05-01 14:00'", text=text)
            ) from None


@contextmanager
def scratch_depot(**settings: Any) -> Iterator[Depot]:
    """An empty depot that leaves nothing behind. It ignores the user's settings, so it never touches a real store."""
    with TemporaryDirectory(prefix="granair-") as folder:
        defaults = Settings.model_construct(data_dir=Path(folder), **settings)
        os.environ.setdefault("NUMBA_CACHE_DIR", "")  # Numba's own place, which outlives the folder
        depot = Depot.open(defaults)
        with closing(depot.store):
            yield depot
