"""What a source's pulls remember. It is stored together with the rows that it speaks of."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel

from app.service.depot import Depot
from app.service.intake.imports import save_delivery
from app.service.intake.source_pace import Pace
from app.service.intake.source_reading import EVERY_WAREHOUSE, Reading
from app.service.intake.source_state import settings_digest
from app.sources.collector import Delivery
from app.sources.database.settings import SourceSettings
from app.sources.topics import Unplaced
from app.store.notes import read_note, write_note
from app.wording.schema import STORED, Spoken


class OldUndated(BaseModel):
    """Rows with a real date before the border, but no usable time of day."""

    border: datetime
    rows: int
    rainy_rows: int
    withholds: bool  # some tell of gas or handling


class Cursor(BaseModel):
    options: str = ""  # a hash of the settings that the rows were read with
    pace: Pace = Pace()
    first_hour: datetime | None = None  # that had rows, when last seen
    skipped: dict[str, int] = {}  # by week
    zone_refusal: Spoken | None = None
    undated: int = 0
    undated_rain: int = 0  # those of them that tell of rain
    old_undated: OldUndated | None = None
    times_off_their_date: bool = False  # so the rows cannot be found by their column of dates
    unplaced: dict[str, list[Unplaced]] = {}  # by hour, without rain
    unplaced_rain_at: datetime | None = None
    delivered: bool = False  # whether any row was usable
    reasons: list[Spoken] = []

    def note_lasting(self, hour: str, found: Collection[Unplaced]) -> None:
        self.unplaced.pop(hour, None)
        if lasting := [(topic, name) for topic, name in found if topic != "rain"]:
            self.unplaced[hour] = [Unplaced(t, None if name == EVERY_WAREHOUSE else name) for t, name in lasting]

    def write(self, connection: sa.Connection, source: str) -> None:
        write_note(connection, note_name(source, "cursor"), self.model_dump(mode="json", context=STORED))


class Saver:
    def __init__(self, depot: Depot, name: str, source: SourceSettings) -> None:
        self.depot, self.name, self.source = depot, name, source
        self.shared_by = depot.warehouses() if source.all_warehouses else []
        options = settings_digest(source, depot.zone.key, self.shared_by)
        with depot.store.read() as connection:
            cursor = Cursor.model_validate(read_note(connection, note_name(name, "cursor")) or {})
        self.cursor = cursor if cursor.options == options else Cursor(options=options)

    def save_cursor(self) -> None:
        with self.depot.store.write() as connection:
            self.cursor.write(connection, self.name)

    def by_warehouse(self, reading: Reading) -> dict[str, Delivery]:
        if self.source.all_warehouses and reading.deliveries:
            return dict.fromkeys(self.shared_by, reading.deliveries[EVERY_WAREHOUSE])
        return reading.deliveries

    @contextmanager
    def saving(self, reading: Reading, *, all_periods: bool = False) -> Iterator[sa.Connection]:
        """Stores the reading, then the cursor, in one transaction, which it yields."""
        self.cursor.reasons = reading.reasons or self.cursor.reasons
        self.cursor.delivered |= reading.has_values
        with self.depot.store.write() as connection:
            for name, delivery in self.by_warehouse(reading).items():
                save_delivery(connection, name, delivery, self.name, all_periods=all_periods)
            yield connection
            self.cursor.write(connection, self.name)


def note_name(source: str, part: str) -> str:
    return f"source:{source}:{part}"
