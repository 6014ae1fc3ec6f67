"""The entries of a warehouse's log: what people measured by hand, and what they did to the house."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, AwareDatetime, Field, TypeAdapter, model_validator

from app.grain.clock import FIRST_YEAR
from app.grain.facts import MoisturePct
from app.strict import Strict
from app.wording.messages import Message

END_BEFORE_START = Message("end_before_start", "the end lies before the start")
Mode = Literal["cooling", "anti_condensation", "dehumidification", "heat_dissipation", "conditioning"]
SealingKind = Literal["fumigation", "controlled_atmosphere"]
SEALED: tuple[SealingKind, ...] = get_args(SealingKind)
HandlingKind = Literal["loading", "unloading"]
HANDLED: tuple[HandlingKind, ...] = get_args(HandlingKind)
EquipmentKind = Literal["recirculation", "air_conditioning", "chilling"]
EQUIPMENT: tuple[EquipmentKind, ...] = get_args(EquipmentKind)
InspectionFinding = Literal["nothing_found", "sensor_faulty", "heating", "insects", "mould", "damp", "other"]
MomentKind = Literal["moisture", "gas_test", "inspection"]  # these have a time, and the others a start and an end
EntryKind = Literal[MomentKind, "fan_run", EquipmentKind, "spring_sealing", SealingKind, HandlingKind]
GAS_LINGERS = timedelta(days=14)  # grain gives a fumigant off for days after the house is opened


def plausible(moment: datetime) -> datetime:
    if not FIRST_YEAR <= moment.year < 2200:
        raise ValueError(Message("year_implausible", "the year must lie between {first} and 2199", first=FIRST_YEAR))
    return moment


Moment = Annotated[AwareDatetime, AfterValidator(plausible)]


class MoistureSample(Strict):
    kind: Literal["moisture"] = "moisture"
    time: Moment
    moisture_pct: MoisturePct
    note: str = Field("", max_length=1000)


class GasTest(Strict):
    """A measurement of the air inside a house that was under gas."""

    kind: Literal["gas_test"] = "gas_test"
    time: Moment
    safe: bool = Field(description="Whether people may enter, by the depot's own limits for fumigant and oxygen")
    note: str = Field("", max_length=1000)


class Inspection(Strict):
    """What somebody found on looking at the grain. Without a place, it is of the whole house."""

    kind: Literal["inspection"] = "inspection"
    time: Moment
    row: int | None = Field(None, ge=1, description="With the column, it names the cable")
    column: int | None = Field(None, ge=1)
    layer: int | None = Field(None, ge=1, description="1 is the top")
    finding: InspectionFinding
    insects_per_kg: float | None = Field(None, ge=0, le=1e5)
    moisture_pct: MoisturePct | None = Field(None, description="Of that place; it is no sample of the whole pile")
    done: str = Field("", max_length=1000, description="What was done about it")
    note: str = Field("", max_length=1000)

    @model_validator(mode="after")
    def _names_a_whole_cable(self) -> Self:
        if (self.row is None) != (self.column is None):
            raise ValueError(Message("row_and_column", "give both the row and the column, or neither"))
        return self


class Period(Strict):
    start: Moment
    end: Moment | None = Field(None, description="Absent while it goes on")
    note: str = Field("", max_length=1000)

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end and self.end < self.start:
            raise ValueError(END_BEFORE_START)
        return self

    def covers(self, moment: datetime) -> bool:
        return self.start <= moment and (self.end is None or moment < self.end)


class FanRun(Period):
    kind: Literal["fan_run"] = "fan_run"
    mode: Mode | None = None
    slow_fans: bool = Field(False, description="The warehouse's second, slower set ran")
    energy_kwh: float | None = Field(None, ge=0, le=1e8, description="As metered; otherwise taken from the fan power")


class EquipmentRun(Period):
    """It is switched on, be it under a thermostat that rests it at times."""

    kind: EquipmentKind
    setpoint_c: float | None = Field(None, ge=0, le=40, description="Of the headspace; a chiller's is of its air")
    energy_kwh: float | None = Field(None, ge=0, le=1e8, description="As metered")


class SpringSealing(Period):
    """Doors, windows and ducts are insulated for the summer. There is no gas."""

    kind: Literal["spring_sealing"] = "spring_sealing"


class Sealing(Period):
    kind: SealingKind


class UnconfirmedSealing(Sealing):
    """How a sealing counts while its logged end is only a plan: it has no end."""

    planned_end: datetime


class Handling(Period):
    kind: HandlingKind


LogEntry = Annotated[
    MoistureSample | GasTest | Inspection | FanRun | EquipmentRun | SpringSealing | Sealing | Handling,
    Field(discriminator="kind"),
]
ENTRY: TypeAdapter[LogEntry] = TypeAdapter(LogEntry)


def start_of(entry: LogEntry) -> datetime:
    return entry.start if isinstance(entry, Period) else entry.time


def as_it_counts(entry: LogEntry, end_unconfirmed: bool) -> LogEntry:
    if end_unconfirmed and isinstance(entry, Sealing) and entry.end:
        return UnconfirmedSealing(kind=entry.kind, start=entry.start, planned_end=entry.end)
    return entry
