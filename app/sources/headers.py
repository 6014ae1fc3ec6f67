"""What each column of a table means, and so which shape the table has."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from app.errors import InputError
from app.sources.limits import USUAL_INDEX
from app.sources.settings import Meaning, PeriodKind, ReadOptions
from app.wording.messages import Joined, Message, Term

AIR = ("inside_temperature", "inside_humidity", "outside_temperature", "outside_humidity", "precipitation")
STATES: tuple[PeriodKind, ...] = get_args(PeriodKind)
SOURCE_LABELS = ("source_ring", "source_row", "source_cable")  # in an export: what the depot's tables call a cable

# Besides the meaning's own name. Where a table has several, the earlier wins.
_OTHER_NAMES = {
    "warehouse": "hwdm 货位代码 仓房号 仓号 仓房编号 仓房代码 货位号 仓库编号 仓库号 warehouseid "
    "warehousecode warehouseno housecode houseid houseno house storecode storeid granaryid granary siloid silo "
    "仓房名称 仓库名称 货位名称 仓名 仓房 仓库 货位 粮仓 廒间 warehousename housename granaryname",
    "time": "jcsj 检测时间 测温时间 采集时间 测量时间 监测时间 观测时间 取样时间 扦样时间 记录时间 日期时间 "
    "testdate testtime recordtime detectiontime collecttime scantime sampletime datetime timestamp 时间",
    "date": "检测日期 测温日期 采集日期 取样日期 日期",
    "end": "endtime 结束时间",
    "row": "行 行号 排 排号 rowno rowindex",
    "column": "列 列号 col colno columnno colindex columnindex",
    "ring": "圈 圈号 环 环号 ringno ringid ringindex circle circleno",
    "cable": "电缆 电缆号 电缆编号 缆号 测温电缆 根 根号 cableno cableid cablecode cablename cablelabel 电缆名称",
    "layer": "层 层号 粮层 层数 layerno layerindex level",
    "sensor": "sensorno sensorindex pointno point 测点号 测点序号 测点 点号 点位 传感器号 传感器",
    "x_m": "",
    "y_m": "",
    **dict.fromkeys(SOURCE_LABELS, ""),
    "temperature": "粮温 粮食温度 温度 温度值 测点温度 graintemperature graintemp temperaturec tempc temp value",
    "faulty": "",
    "packed": "lswdzjh 粮食温度值集合 温度值集合 tempvalues",
    "blob": "tset",
    "cable_lengths": "",
    "inside_temperature": "cfnw 仓房内温 仓温 内温 仓内温度 仓内温 int indoortemp indoortemperature insidetemp",
    "inside_humidity": "cfns 仓房内湿 仓湿 内湿 仓内湿度 仓内湿 inh indoorhumidity insiderh",
    "outside_temperature": "cfww 仓房外温 外温 气温 仓外温度 仓外温 室外温度 outt "
    "outdoortemp outdoortemperature outsidetemp",
    "outside_humidity": "cfws 仓房外湿 外湿 气湿 仓外湿度 仓外湿 室外湿度 outh outdoorhumidity outsiderh",
    "precipitation": "降水量 降雨量 雨量 降水 降雨 是否下雨 是否降雨 是否降水 precipitationmm rainfall rain raining",
    "moisture": "水分 粮食水分 含水率 moisturepct",
    "fan_run": "风机状态 通风状态 是否通风 fan fanon fanstate",
    "headspace_fan_run": "轴流风机状态 排积热状态 排风扇状态 headspacefan headspacefans",
    "recirculation": "内环流 内环流状态 是否内环流",
    "air_conditioning": "空调 空调状态 空调控温 airconditioner",
    "chilling": "谷冷 谷冷状态 谷冷机 谷冷机状态 谷物冷却 chiller",
    "fumigation": "熏蒸 熏蒸状态 是否熏蒸 fumigating isfumigating",
    "controlled_atmosphere": "气调 气调状态 是否气调",
    "loading": "入粮状态",
    "unloading": "出粮状态",
}
NAMES = {meaning: [meaning.replace("_", ""), *others.split()] for meaning, others in _OTHER_NAMES.items()}
# In a table of grain these could mean something else, so they count only where there is none.
_WEATHER_NAMES = {
    "outside_temperature": ["temperature2m", "tem", "temavg", "平均气温"],
    "outside_humidity": ["relativehumidity2m", "rhu", "rhuavg", "平均相对湿度"],
    "precipitation": ["pre", "pre1h"],
}
_START_NAMES = ["start", "starttime", "开始时间"]
_AXIS = re.compile(r"(?:grid|pos|point|坐标)?([xyz])(?:坐标|轴|index)?")
_POINT_PREFIX = "布点号|布点|测温点|测点号|测点|点号|点|温度|point|sensor|temperature|temp|p|t|s|"
_SENSOR_PREFIX = "|层|第|layer|level|l"  # where a row is one cable
_COUNT = re.compile(r"(?:cable|电缆|缆)\d+(?:nums?|count|points|sensors|点数|测点数)")
_ON_THE_FLOOR = {"row", "column", "ring", "cable", "x_m", "y_m", "x", "y", *SOURCE_LABELS}
_OF_A_POINT = {*_ON_THE_FLOOR, "layer", "sensor", "temperature", "faulty"}
_FAHRENHEIT = re.compile(r"°\s*F|[(\[]\s*(deg\.? ?)?F\s*[)\]]|fahrenheit|华氏", re.IGNORECASE)
_KNOWN = {name for names in (*NAMES.values(), *_WEATHER_NAMES.values()) for name in names}

Shape = Literal["point", "packed", "blob", "wide"]


@dataclass(frozen=True)
class Header:
    names: Sequence[str]
    place: dict[str, int]  # the column of each meaning; also x, y, z and other_layer, where only the cells can tell
    wide: list[int]  # the columns of a wide table's points, in point order
    shape: Shape | None  # None: no grain temperatures
    counts: list[int] = field(default_factory=list)  # the columns that say how many sensors each cable has

    @property
    def used(self) -> list[int]:
        return [*self.place.values(), *self.wide, *self.counts]

    @property
    def unread(self) -> list[int]:
        used = set(self.used)
        return [index for index, name in enumerate(self.names) if name.strip() and index not in used]

    @property
    def unused(self) -> list[str]:
        return [self.names[index] for index in self.unread]

    def names_fahrenheit(self, *meanings: str) -> bool:
        """Whether a column with one of these meanings says so; "points" stands for a wide table's."""
        columns = [self.place[meaning] for meaning in meanings if meaning in self.place]
        columns += self.wide if "points" in meanings else []
        return any(_FAHRENHEIT.search(unicodedata.normalize("NFKC", self.names[index])) for index in columns)


def plain(name: str) -> str:
    """A name without its unit, letter case, spaces and punctuation."""
    text = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[(\[][^()\[\]]*[)\]]|°[cf]|%rh|/mm|[\W_]", "", text)


def header_score(cells: Sequence[str], options: ReadOptions) -> int:
    """How many of a row's cells are known column names."""
    return len({plain(cell) for cell in cells} & (_KNOWN | {plain(name) for name in options.columns.values()}) - {""})


def understand(names: Sequence[str], options: ReadOptions, *, needs_warehouse: bool = True) -> Header:
    ignored = {plain(name) or name for name in options.ignore}
    names = ["" if (plain(name) or name.strip()) in ignored else name for name in names]
    place = _places(names, options)
    found = Joined(name[:40] for name in names[:20] if name)
    or_air = Message("or_for_air", ", or for air give {option}", option=options.column_hint("outside_temperature"))

    def require(meaning: str, other_way: str = "") -> None:
        if meaning not in place:
            raise InputError(
                Message(
                    "column_missing",
                    "no {meaning} column: name it with {option}{other_way}; the columns are {columns}",
                    meaning=Term(meaning),
                    option=options.column_hint(meaning),
                    other_way=other_way,
                    columns=found,
                )
            )

    if not options.period and place.pop("end", None) is not None and place.keys() <= {"warehouse", "time", "date"}:
        hint = options.hint("period", "fumigation")
        raise InputError(
            Message("rows_are_periods", "the rows look like periods: say of what, such as {option}", option=hint)
        )
    if "time" not in place and "date" in place:
        place["time"] = place.pop("date")
    require("time")
    if needs_warehouse and options.warehouse is None:
        require("warehouse", Message("or_give", ", or give {option}", option=options.hint("warehouse", "ID")))
    if options.period:
        require("end")
        read = ("warehouse", "time", "end", options.period)
        return Header(names, {key: place[key] for key in read if key in place}, [], None)
    if "cable" not in place and "ring" in place and len(lone := place.keys() & {"row", "column"}) == 1:
        place["cable"] = place.pop(lone.pop())
    lengths = place.pop("cable_lengths", None)
    names_a_cable = "cable" in place or {"row", "column"} <= place.keys()
    has_points = place.keys() & {"packed", "blob", "layer"} or (names_a_cable and {"sensor", "temperature"} <= {*place})
    wide = [] if has_points else _wide_columns(names, place, options, _SENSOR_PREFIX if names_a_cable else "")
    shape: Shape | None = "packed" if "packed" in place else "blob" if "blob" in place else "wide" if wide else None
    if shape in ("wide", "blob") and names_a_cable and _could_be_one_cable(wide, options):
        place = {meaning: index for meaning, index in place.items() if meaning not in _OF_A_POINT - _ON_THE_FLOOR}
        _place_cables(names, place, in_metres=True)
    elif shape:
        place = {meaning: index for meaning, index in place.items() if meaning not in _OF_A_POINT}
        return Header(names, place, wide, shape, [] if shape == "packed" else _count_columns(names, lengths))
    elif place.keys() & _OF_A_POINT - {"ring", "sensor", "x_m", "y_m", *SOURCE_LABELS} or _free_axes(names, place):
        shape = "point"
        _place_axes(names, place, options)
        require("temperature")
        is_placed = place.keys() & {*_ON_THE_FLOOR, "layer"}
        require("layer", "" if is_placed else or_air)
        if not place.keys() & {"cable", "z"}:
            for meaning in ("row", "column"):
                require(
                    meaning,
                    Message("or_name_cable", ", or name the cable with {option}", option=options.column_hint("cable")),
                )
    else:
        place = {meaning: index for meaning, index in place.items() if meaning not in _OF_A_POINT}
        free = {plain(name): index for index, name in enumerate(names) if index not in place.values()}
        for meaning, aliases in _WEATHER_NAMES.items():
            for alias in filter(free.__contains__, aliases):
                place.setdefault(meaning, free[alias])
        if not place.keys() & {*AIR, *STATES, "moisture"}:
            require("temperature", or_air)
    return Header(names, place, wide, shape)


def _places(names: Sequence[str], options: ReadOptions) -> dict[str, int]:
    columns = defaultdict(list)
    for index, name in enumerate(names):
        columns[plain(name)].append(index)

    def only(indices: list[int], meaning: str) -> int:
        if len(indices) > 1:
            raise InputError(
                Message(
                    "two_columns_alike",
                    "{first!r} and {second!r} could both be the {meaning}: rename one, or use {option}",
                    first=names[indices[0]],
                    second=names[indices[1]],
                    meaning=Term(meaning),
                    option=options.column_hint(meaning),
                )
            )
        return indices[0]

    place: dict[str, int] = {}
    for meaning, wanted in options.columns.items():
        if meaning != "points":
            indices = [index for index, name in enumerate(names) if name.strip() == wanted] or columns[plain(wanted)]
            if indices:
                place[meaning] = only(indices, meaning)
    for known, aliases in NAMES.items():
        for alias in (_START_NAMES if known == "time" and options.period else []) + aliases:
            free = [index for index in columns[alias] if index not in place.values()]
            if free and known not in place and (len(free) == 1 or known not in ("ring", "sensor")):
                place[known] = only(free, known)
    return place


def unmatched_columns(header: Header, options: ReadOptions) -> set[Meaning]:
    """The stated meanings whose column this table lacks."""
    names = {plain(name) for name in header.names}
    return {
        meaning
        for meaning, wanted in options.columns.items()
        if not (header.wide if meaning == "points" else plain(wanted) in names)
    }


def no_such_column(meaning: Meaning, options: ReadOptions) -> Message:
    return Message(
        "no_such_column", "{option}: no such column", option=options.column_hint(meaning, options.columns[meaning])
    )


def _free_axes(names: Sequence[str], place: dict[str, int]) -> dict[str, int]:
    matches = ((_AXIS.fullmatch(plain(name)), index) for index, name in enumerate(names))
    return {match[1]: index for match, index in matches if match and index not in place.values()}


def _place_axes(names: Sequence[str], place: dict[str, int], options: ReadOptions) -> None:
    """Of a table with a row a point."""
    sensor, free = place.pop("sensor", None), _free_axes(names, place)
    # Beside a layer, or an axis that could be one, a sensor's number is likely to be an id.
    no_other = "layer" not in place and (len(free) in (0, 2) or ("cable" in place and "row" not in place))
    by_sensor = sensor is not None and ("sensor" in options.columns or no_other)
    if sensor is not None and by_sensor:
        place["layer"] = sensor
    elif "layer" in place and _AXIS.fullmatch(plain(names[place["layer"]])):
        for index, name in enumerate(names):
            if plain(name) in NAMES["layer"]:
                place["other_layer"] = index
    missing = [meaning for meaning in ("row", "column", "layer") if meaning not in place]
    if len(free) == 3 and len(missing) == 3:
        either = Joined((options.column_hint("layer", names[free[axis]]) for axis in "zy"), " or ")
        raise InputError(
            Message(
                "vertical_axis_unclear",
                "it is not clear which of x, y and z is the vertical axis: say {options}",
                options=either,
            )
        )
    if "cable" not in place or missing != ["row", "column"]:
        if len(free) == 3 and missing == ["row", "column"]:
            place |= free
        elif len(missing) == len(free) and ("layer" in place or len(free) == 1):
            place.update(zip(missing, (free[axis] for axis in sorted(free)), strict=True))
    elif len(free) == 2 and not by_sensor and "x_m" not in place:
        place["x"], place["y"] = (free[axis] for axis in sorted(free))
    _place_cables(names, place, in_metres=by_sensor or "ring" in place)


def _place_cables(names: Sequence[str], place: dict[str, int], *, in_metres: bool) -> None:
    """With `in_metres`, an x and a y that are left over say where a cable hangs."""
    if "cable" in place and len(axes := {"row", "column"} - place.keys()) == 1:
        place[axes.pop()] = place.pop("cable")  # cables counted within their row or column
    if in_metres and {"x", "y"} <= (free := _free_axes(names, place)).keys() and "row" not in place:
        place.setdefault("x_m", free["x"])
        place.setdefault("y_m", free["y"])


def _could_be_one_cable(wide: list[int], options: ReadOptions) -> bool:
    """Not if the options, or the number of columns, say that a row has the points of many."""
    grids = filter(None, (options.grid, *options.grids.values()))
    fills_a_grid = any(layers < rows * columns * layers <= len(wide) for rows, columns, layers in grids)
    stated = options.cable_lengths
    totals = [sum(each) for each in (stated.values() if isinstance(stated, dict) else [stated]) if each]
    lengths_turn_it = options.layers_from == "bottom" and 0 < len(wide) < min(totals, default=0)
    return (not stated or lengths_turn_it) and not fills_a_grid and len(wide) <= USUAL_INDEX


def _count_columns(names: Sequence[str], stated: int | None) -> list[int]:
    """The stated one, or the first of a usual name; and those whose names differ from it only in a number."""
    numbered = [(re.sub(r"\d+", "#", plain(name)), re.findall(r"\d+", plain(name))) for name in names]
    usual = (index for index, name in enumerate(names) if _COUNT.fullmatch(plain(name)))
    if (first := next(usual, None) if stated is None else stated) is None:
        return []
    family = sorted(
        (list(map(int, numbers)), at) for at, (kind, numbers) in enumerate(numbered) if kind == numbered[first][0]
    )
    is_whole = stated is not None or [numbers for numbers, _ in family] == [[n + 1] for n in range(len(family))]
    return [index for _, index in family] if is_whole else []


def _wide_columns(names: Sequence[str], place: dict[str, int], options: ReadOptions, more_prefixes: str) -> list[int]:
    stated = re.escape(plain(options.columns["points"])) if "points" in options.columns else ""
    prefix, suffix = f"{_POINT_PREFIX}{more_prefixes}|{stated}", "号点?|层|点" if more_prefixes else "号点?"
    families: dict[str, list[tuple[int, int]]] = {"": []}
    for index, name in enumerate(names):
        if index not in place.values() and (
            match := re.fullmatch(rf"({prefix})([0-9]{{1,6}})(?:{suffix})?", plain(name))
        ):
            families.setdefault(match[1], []).append((int(match[2]), index))
    family = sorted(max(families.values(), key=lambda columns: len(columns)))
    for expected, (number, index) in enumerate(family, min(family[0][0], 1) if family else 0):
        if number != expected:
            raise InputError(
                Message(
                    "points_out_of_sequence",
                    "the points' columns are not numbered in sequence: {column!r} should be {expected}",
                    column=names[index],
                    expected=expected,
                )
            )
    return [index for _, index in family]
