"""How to read a table. Imported with the settings, so it stays light."""

import re
from math import prod
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from app.errors import InputError, explain_invalid
from app.sources.limits import MAX_INDEX, MAX_POINTS
from app.wording.callers import Option
from app.wording.messages import Message

RunKind = Literal["fan_run", "headspace_fan_run", "recirculation", "air_conditioning", "chilling"]
RUNS: tuple[RunKind, ...] = get_args(RunKind)
PeriodKind = Literal[RunKind, "fumigation", "controlled_atmosphere", "loading", "unloading"]
Meaning = Literal[
    "warehouse", "time", "date", "end",
    "row", "column", "ring", "cable", "layer", "sensor", "x_m", "y_m",
    "temperature", "faulty", "packed", "blob", "points", "cable_lengths",
    "inside_temperature", "inside_humidity", "outside_temperature", "outside_humidity", "precipitation",
    "moisture", PeriodKind,
]  # fmt: skip
Part = Literal["temperature", "row", "column", "ring", "cable", "layer", "sensor", "x_m", "y_m", "faulty", "skip"]
USUAL_ORDER: tuple[Part, ...] = ("temperature", "layer", "row", "column")


def _three_sizes(text: Any) -> Any:
    if isinstance(text, str) and not re.fullmatch(r"\s*\d+\s*([x×*]\s*\d+\s*){2}", text, re.IGNORECASE):
        raise ValueError(Message("grid_unreadable", "write ROWSxCOLUMNSxLAYERS, such as 5x10x4"))
    return re.findall(r"\d+", text) if isinstance(text, str) else text


def _within_limit(grid: tuple[int, int, int]) -> tuple[int, int, int]:
    if min(grid) < 1 or max(grid) > MAX_INDEX or prod(grid) > MAX_POINTS:
        raise ValueError(
            Message(
                "grid_too_large",
                "a grid has 1 to {along} points along each axis and at most {limit:,} in all",
                along=MAX_INDEX,
                limit=MAX_POINTS,
            )
        )
    return grid


def _for_each_axis(base: Any) -> Any:
    if isinstance(base, list | tuple):
        return base
    if not re.fullmatch(r"[01](,[01],[01])?", str(base)):
        raise ValueError(
            Message("index_base_unreadable", "write 0, 1, or one for each of row, column and layer, such as 0,0,1")
        )
    return (list(map(int, str(base).split(","))) * 3)[:3]


def _unit_letter(unit: Any) -> Any:
    spellings = {"℃": "C", "CELSIUS": "C", "℉": "F", "FAHRENHEIT": "F"}
    letters = str(unit).strip(" °").upper()
    return spellings.get(letters, letters)


def parse_lengths(stated: Any) -> tuple[int, ...]:
    """The number of sensors on each cable, from a list or from text such as 5,3,3."""
    counts = re.split(r"\s*[,，;|\s]\s*", stated.strip(" ,;|")) if isinstance(stated, str) else stated
    counts = counts if isinstance(counts, list | tuple) else [counts]
    if not counts or not all(re.fullmatch(r"\d{1,6}(\.0*)?", str(count)) for count in counts):
        raise ValueError(Message("write_lengths", "write each cable's number of sensors, such as 5,3,3"))
    lengths = tuple(int(float(count)) for count in counts)
    if not 1 <= max(lengths) <= MAX_INDEX or len(lengths) * max(lengths) > MAX_POINTS:
        raise ValueError(
            Message(
                "cables_too_long",
                "the longest cable has 1 to {along} sensors, and a grid at most {limit:,} points",
                along=MAX_INDEX,
                limit=MAX_POINTS,
            )
        )
    return lengths


def _lengths_of_each(stated: Any) -> Any:
    if isinstance(stated, dict):
        return {name: parse_lengths(lengths) for name, lengths in stated.items()}
    return parse_lengths(stated)


def _parts(stated: Any) -> Any:
    short = {"temp": "temperature", "x": "x_m", "y": "y_m", "-": "skip", "_": "skip", "": "skip"}
    parts = [part.strip() for part in re.split("[,，]", stated.lower())] if isinstance(stated, str) else None
    return stated if parts is None else [short.get(part, part) for part in parts]


def _a_whole_point(order: tuple[Part, ...]) -> tuple[Part, ...]:
    parts = ["layer" if part == "sensor" else part for part in order if part != "skip"]
    placed = ("row" in parts) == ("column" in parts) and {"row", "cable"} & {*parts}
    if len({*parts}) < len(parts) or not {"temperature", "layer"} <= {*parts} or not placed:
        raise ValueError(
            Message(
                "point_order_incomplete",
                "name the temperature, the layer or sensor, and either the cable or the row and column, once",
            )
        )
    return order


CableLengths = Annotated[tuple[int, ...] | dict[str, tuple[int, ...]], BeforeValidator(_lengths_of_each)]
PointOrder = Annotated[tuple[Part, ...], BeforeValidator(_parts), AfterValidator(_a_whole_point)]
Names = Annotated[list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
GridSize = Annotated[tuple[int, int, int], BeforeValidator(_three_sizes), AfterValidator(_within_limit)]
IndexBase = Annotated[tuple[Literal[0, 1], Literal[0, 1], Literal[0, 1]], BeforeValidator(_for_each_axis)]
TemperatureUnit = Annotated[Literal["C", "F"], BeforeValidator(_unit_letter)]
Scale = Annotated[float, Field(ge=0.001, le=1000)]


class ReadOptions(BaseModel):
    """What a table does not say about itself."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    warehouse: str | None = Field(None, description="The warehouse of every row, whatever the table says")
    rename: dict[str, str] = Field({}, description="Granair's name for each of the table's warehouse codes")
    columns: dict[Meaning, str] = Field({}, description="The column for each meaning that Granair does not recognise")
    ignore: Names = Field([], description="Columns that are not read, and do not tell rows apart")
    grid: GridSize | None = Field(None, description="ROWSxCOLUMNSxLAYERS, for wide, blob and cable-numbered forms")
    grids: dict[str, GridSize] = Field({}, description="The same for single warehouses")
    cable_lengths: CableLengths | None = Field(None, description="Sensors on each cable; or that for each warehouse")
    point_order: PointOrder | None = Field(None, description="A packed point's parts: temperature,ring,cable,sensor")
    zone: ZoneInfo | None = Field(None, description="The zone of times that state none; by default the depot's")
    date_order: Literal["dmy", "mdy"] | None = Field(None, description="For dates such as 01/02/2024")
    index_base: IndexBase | None = Field(None, description="Whether rows, columns and layers count from 0 or 1")
    layers_from: Literal["top", "bottom"] = Field("top", description="Where the first layer lies")
    byte_order: Literal["little", "big"] | None = Field(None, description="Of blobs; by default low byte first")
    grain_unit: TemperatureUnit | None = Field(None, description="Of the grain's temperatures; by default C")
    grain_scale: Scale | None = Field(None, description="Degrees for each 1 written; by default 1, and 0.1 in a blob")
    air_unit: TemperatureUnit | None = Field(None, description="Of the air's temperatures, inside and outside")
    air_scale: Scale | None = Field(None, description="Degrees for each 1 written, such as 0.1 for tenths")
    humidity_scale: Scale | None = Field(None, description="Per cent for each 1 written: 100 for fractions")
    rain_scale: Scale | None = Field(None, description="Millimetres for each 1 written, such as 0.1 for tenths")
    fault_values: list[float] = Field([], description="Values that mean a fault here, besides the well-known ones")
    period: PeriodKind | None = Field(None, description="Each row is one period of this kind, from `time` to `end`")

    @classmethod
    def from_command(cls, column: list[str] | None, fault_value: list[float] | None, **stated: Any) -> Self:
        """From the options of an import, where a column is given as MEANING=NAME."""
        if wrong := [pair for pair in column or [] if "=" not in pair]:
            raise InputError(
                Message(
                    "write_meaning_and_name",
                    "{option}: write MEANING=NAME, such as time=batch",
                    option=Option("column", wrong[0]),
                )
            )
        columns = {meaning.strip().lower(): name for meaning, name in (pair.split("=", 1) for pair in column or [])}
        stated = {name: value for name, value in stated.items() if value is not None}
        try:
            return cls.model_validate({"columns": columns, "fault_values": fault_value or [], **stated})
        except ValidationError as error:
            raise InputError(explain_invalid(error.errors())) from None

    def grid_of(self, warehouse: str) -> tuple[int, int, int] | None:
        return self.grids.get(warehouse) or self.grid

    def lengths_of(self, warehouse: str) -> tuple[int, ...] | None:
        return self.cable_lengths.get(warehouse) if isinstance(self.cable_lengths, dict) else self.cable_lengths

    def offers(self, name: str) -> bool:
        """Whether whoever sends the table can give this option. If not, a message says what else to do."""
        return True

    def hint(self, name: str, value: str) -> str:
        """An option as the user would type it."""
        return Option(name, value)

    def column_hint(self, meaning: str, name: str = "NAME") -> str:
        return Option("column", f"{meaning}={name}")


class UnitOptions(ReadOptions):
    """Of readings that come in Granair's own form, whose sender can state only their units."""

    def offers(self, name: str) -> bool:
        return name.endswith(("_unit", "_scale"))
