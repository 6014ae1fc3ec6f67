"""How each source's pulls have gone, and what they could not read."""

import hashlib
from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel, Field, computed_field

from app.errors import InputError
from app.service.settings import Settings
from app.sources.database.settings import SourceSettings
from app.sources.settings import ReadOptions
from app.sources.topics import TOPICS, Unplaced
from app.store.notes import read_notes, write_note
from app.wording.messages import Message
from app.wording.schema import STORED, Coded, Spoken

IMPORTS = "import"  # files and pushes count as one source, of this name
_DECIDE_WHAT_IS_READ = {*ReadOptions.model_fields, "database", "table", "query", "charset", "since", "all_warehouses"}


class SourceState(BaseModel):
    last_success: datetime | None = None
    last_error: Spoken | None = Field(None, description="Why the last pull failed; null if it did not")
    last_error_at: datetime | None = None
    warning: Spoken | None = Field(None, description="Why it is read less often than at every pull")
    pulls_to_skip: int = Field(0, description="After a failure that was costly for the server")
    skipped_rows: int = Field(0, description="Rows of the source that cannot be used as they stand")
    skipped_examples: list[Spoken] = []
    columns_known: bool = Field(False, description="Until they are, it might tell of anything")
    reports_sealing: bool = Field(False, description="Whether it tells of fumigation or controlled atmosphere")
    reports_rain: bool = False
    reports_handling: bool = False
    rows_not_stored: bool = Field(False, description="The last pull reached it, but what it holds could not be used")
    unplaced: list[Unplaced] = Field(
        [], description="Rows about gas or handling without a readable time, as topic and warehouse; null for any"
    )
    unplaced_rain_at: datetime | None = Field(None, description="When it last told of rain without a time or place")
    served: list[str] = Field([], description="If it is for all warehouses: those that there were at the last pull")
    settings_digest: str = Field("", description="Of the settings that it was read with")

    @computed_field(description="`last_error` as a code with values")  # type: ignore[prop-decorator]
    @property
    def coded_error(self) -> Coded | None:
        return Coded.of(self.last_error) if self.last_error else None

    def learn_columns(self, source: SourceSettings, meanings: Collection[str]) -> None:
        topics = {TOPICS.get(meaning) for meaning in (*meanings, source.period or "")}
        if self.reports_sealing and "gas" not in topics:
            raise InputError(
                Message(
                    "gas_column_gone",
                    "its column of fumigation or controlled atmosphere is gone; map it, or rename the source",
                )
            )
        self.reports_sealing, self.reports_rain = "gas" in topics, "rain" in topics
        self.reports_handling = "handling" in topics
        self.columns_known = True


def settings_digest(source: SourceSettings, *more: object) -> str:
    return hashlib.sha256(f"{source.model_dump_json(include=_DECIDE_WHAT_IS_READ)} {more}".encode()).hexdigest()[:16]


def source_states(connection: sa.Connection, settings: Settings) -> dict[str, SourceState]:
    """A source whose settings have changed counts as never read."""
    notes, states = read_notes(connection, list(map(_note, settings.sources))), {}
    for name, source in settings.sources.items():
        state, digest = SourceState.model_validate(notes.get(_note(name), {})), settings_digest(source)
        states[name] = state = state if state.settings_digest == digest else SourceState(settings_digest=digest)
        if source.period:
            state.learn_columns(source, ())
    return states


def save_source_state(connection: sa.Connection, name: str, state: SourceState) -> None:
    write_note(connection, _note(name), state.model_dump(mode="json", context=STORED, exclude={"coded_error"}))


def _note(source: str) -> str:
    return f"source:{source}:state"
