"""What only the keeper can tell us about a warehouse. None means unknown, and is never guessed."""

import re
from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from app.grain.psychrometrics import GrainType
from app.strict import Strict
from app.wording.messages import Message

MoisturePct = Annotated[float, Field(ge=5, le=40, description="% wet basis")]


FanSetName = Literal["main", "slow"]
Duct = Literal["floor_trench", "cage", "slow_fan"]
AirDelivery = Literal["pressure", "suction"]
OF_THE_LOT = ("grain", "tonnes", "depth_m", "harvest_year")  # the facts that a loading changes
_WRITE_STAGES = Message("stages_unreadable", "write each stage as MONTH-DAY:°C, such as 11-15:15, 12-31:8")


def dated_targets(text: str) -> list[tuple[date, float]]:
    """The days are those of a year without 29 February."""
    targets = []
    for part in re.split("[,，;；]", text):
        if not (found := re.fullmatch(r"\s*(\d\d?)-(\d\d?)\s*[:：]\s*(-?\d\d?(?:\.\d+)?)\s*", part)):
            raise ValueError(_WRITE_STAGES)
        if not -20 <= float(found[3]) <= 30:
            raise ValueError(Message("stage_target", "a stage's target must lie between −20 and 30 °C"))
        try:
            targets.append((date(2001, int(found[1]), int(found[2])), float(found[3])))
        except ValueError:
            raise ValueError(_WRITE_STAGES) from None
    return targets


def _readable(text: str) -> str:
    dated_targets(text)
    return text


class WarehouseFacts(Strict):
    name: str | None = Field(None, max_length=100)
    grain: GrainType | None = None
    tonnes: float | None = Field(None, gt=0, le=1e6)
    harvest_year: int | None = Field(None, ge=1990, le=2199)
    length_m: float | None = Field(None, gt=0, le=1000)
    width_m: float | None = Field(None, gt=0, le=1000)
    depth_m: float | None = Field(None, gt=0, le=100, description="Of the pile; unknown counts as deep")
    fan_airflow_m3_h: float | None = Field(None, gt=0, le=1e8, description="All pile fans together")
    fan_power_kw: float | None = Field(None, gt=0, le=1e4, description="All pile fans together")
    fan_model: str | None = Field(None, max_length=100, description="Of the main fans, for the records")
    fan_count: int | None = Field(None, ge=1, le=1000)
    slow_fan_airflow_m3_h: float | None = Field(None, gt=0, le=1e8, description="Of a second, slower set of pile fans")
    slow_fan_power_kw: float | None = Field(None, gt=0, le=1e4)
    portable_fans: bool | None = Field(None, description="It has no fans of its own, and uses one of the depot's sets")
    headspace_fan_m3_h: float | None = Field(None, ge=0, le=1e8, description="All of them together; 0 if it has none")
    headspace_fan_power_kw: float | None = Field(None, gt=0, le=1e4)
    recirculation_m3_h: float | None = Field(None, gt=0, le=1e7, description="Says that recirculation is fitted")
    recirculation_power_kw: float | None = Field(None, gt=0, le=1e4)
    air_conditioning_kw: float | None = Field(
        None, gt=0, le=1e4, description="Their cooling capacity together; says that air conditioners are fitted"
    )
    air_conditioning_power_kw: float | None = Field(None, gt=0, le=1e4, description="The electric power that they draw")
    chilling_m3_h: float | None = Field(None, gt=0, le=1e7, description="Says that a grain chiller is at hand")
    chilling_power_kw: float | None = Field(None, gt=0, le=1e4)
    duct: Duct | None = Field(None, description="Sets the energy limit")
    duct_spacing_m: float | None = Field(None, gt=0, le=100, description="For the records, like the next")
    air_delivery: AirDelivery | None = None
    storage_class: Literal["low", "quasi_low", "normal"] | None = None
    subtropical: bool | None = Field(None, description="Overrides the depot's setting")
    target_temperature_c: float | None = Field(None, ge=-20, le=30)
    cooling_stages: Annotated[str, AfterValidator(_readable)] | None = Field(
        None, max_length=100, description="Dated targets in place of the plan's own, as 11-15:15, 12-31:8"
    )
    safe_moisture_pct: MoisturePct | None = None
    target_moisture_pct: MoisturePct | None = Field(None, description="Above the sampled moisture, asks to condition")
    house_code: str | None = Field(None, pattern=r"^[0-9A-Za-z]{25}$", description="On the national platform")
    position_code: str | None = Field(None, pattern=r"^[0-9A-Za-z]{30}$", description="Its storage position's, there")

    @property
    def slow_fan_share(self) -> float | None:
        """Of the main fans' airflow. None unless both are known."""
        slow_m3_h, main_m3_h = self.slow_fan_airflow_m3_h, self.fan_airflow_m3_h
        return slow_m3_h / main_m3_h if slow_m3_h and main_m3_h else None
