"""What only the keeper or the depot can tell us. None means unknown, and is never guessed."""

from datetime import datetime
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from app.grain.clock import FIRST_YEAR
from app.grain.psychrometrics import GrainType

Mode = Literal["cooling", "anti_condensation", "dehumidification", "heat_dissipation", "conditioning"]
SealingKind = Literal["fumigation", "controlled_atmosphere"]
SEALED: tuple[SealingKind, ...] = get_args(SealingKind)
MoisturePct = Annotated[float, Field(ge=5, le=40, description="% wet basis")]


def plausible(moment: datetime) -> datetime:
    if not FIRST_YEAR <= moment.year < 2200:
        raise ValueError(f"the year must lie between {FIRST_YEAR} and 2199")
    return moment


Moment = Annotated[AwareDatetime, AfterValidator(plausible)]


class Strict(BaseModel):
    """A misspelt key or a NaN is an error, not a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class WarehouseFacts(Strict):
    name: str | None = Field(None, max_length=100)
    grain: GrainType | None = None
    tonnes: float | None = Field(None, gt=0, le=1e6)
    length_m: float | None = Field(None, gt=0, le=1000)
    width_m: float | None = Field(None, gt=0, le=1000)
    depth_m: float | None = Field(None, gt=0, le=100, description="Of the pile; unknown counts as deep")
    fan_airflow_m3_h: float | None = Field(None, gt=0, le=1e8, description="All pile fans together")
    fan_power_kw: float | None = Field(None, gt=0, le=1e4, description="All pile fans together")
    duct: Literal["floor_trench", "cage", "slow_fan"] | None = Field(None, description="Sets the energy limit")
    storage_class: Literal["low", "quasi_low", "normal"] | None = None
    subtropical: bool | None = Field(None, description="Overrides the depot's setting")
    target_temperature_c: float | None = Field(None, ge=-20, le=30)
    safe_moisture_pct: MoisturePct | None = None
    target_moisture_pct: MoisturePct | None = Field(None, description="Above the sampled moisture, asks to condition")


class MoistureSample(Strict):
    kind: Literal["moisture"] = "moisture"
    time: Moment
    moisture_pct: MoisturePct
    note: str = Field("", max_length=1000)


class Period(Strict):
    start: Moment
    end: Moment | None = Field(None, description="Absent while it goes on")
    note: str = Field("", max_length=1000)

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end and self.end < self.start:
            raise ValueError("the end lies before the start")
        return self

    def covers(self, moment: datetime) -> bool:
        return self.start <= moment and (self.end is None or moment < self.end)


class FanRun(Period):
    kind: Literal["fan_run"] = "fan_run"
    mode: Mode | None = None
    energy_kwh: float | None = Field(None, ge=0, le=1e8, description="As metered; otherwise taken from the fan power")


class Sealing(Period):
    kind: SealingKind


class Handling(Period):
    kind: Literal["loading", "unloading"]


LogEntry = Annotated[MoistureSample | FanRun | Sealing | Handling, Field(discriminator="kind")]
ENTRY: TypeAdapter[LogEntry] = TypeAdapter(LogEntry)
