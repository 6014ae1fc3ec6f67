import csv
import json
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest
import xlsxwriter
import xlwt

from app.errors import InputError, TooLargeError
from app.service.intake.imports import import_paths
from app.sources import limits
from app.sources.files import csv_sheet, formats, sheets
from app.sources.settings import ReadOptions
from app.sources.weather.forecast_file import read_weather_file
from tests.sources.samples import (
    FIELD,
    HEADER,
    TIMES,
    UTC_TIMES,
    assert_is_the_house,
    blob,
    in_point_order,
    packed,
    point_rows,
    stored,
    stored_air,
    stored_log,
    write_csv,
)

FILE = Path("grain.csv")


def take(depot, rows=None, path=FILE, **options):
    return import_paths(depot, [write_csv(path, rows) if rows else path], ReadOptions(**options))


def changed(column, change):
    return [[change(cell) if index == column else cell for index, cell in enumerate(row)] for row in point_rows()]


def write_xlsx(path, **named_sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy/m/d h:mm"}) as book:
        for name, rows in named_sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030"])
@pytest.mark.parametrize(
    "dialect", [{}, {"delimiter": ";", "lineterminator": "\r"}, {"delimiter": "\t"}, {"quoting": csv.QUOTE_ALL}]
)
def test_a_file_as_people_save_it(depot, encoding, dialect, monkeypatch):
    for module in (sheets, csv_sheet, formats):
        monkeypatch.setattr(module, "BATCH_CHARACTERS", 60)
    header = ["仓房号", "检测时间 ", "行", "列", "层", "温度（℃）", "备注"]
    rows = [[*row, ""] for row in changed(5, lambda value: f" {value}℃".replace(".", ","))][::-1]
    above = [["粮情数据"], [], ["导出时间", "2024-06-15"], header, ["", "", "", "", "", "℃"]]
    write_csv(FILE, [*above, *rows[:9], [], *rows[9:], header, ["合计", "", 72, 96, 120, 535.2]], encoding, **dialect)
    notes = take(depot).notes
    assert_is_the_house(stored(depot))
    assert notes[2:] == ["grain.csv: left line 56: it holds no readings", "grain.csv: left the columns 备注"]


@pytest.mark.parametrize(
    "spell",
    [
        *("%Y/%-m/%-d %H:%M", "%Y年%m月%d日 %H时%M分", "%Y%m%d%H%M%S", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p"),
        *("%d.%m.%Y %H:%M", "%d %b %Y %H:%M", "%Y-%m-%dT06:00:00Z", "%Y-%m-%dT15:00:00.000+09:00", "%Y-%m-%d 下午2:00"),
        lambda moment: 45456.583333 + moment.day - 13,
        lambda moment: 1718258400 + 86400 * (moment.day - 13),
    ],
)
def test_spellings_of_time(depot, spell):
    spelled = (lambda moment: moment.strftime(spell)) if isinstance(spell, str) else spell
    take(depot, [HEADER, *changed(1, lambda text: spelled(datetime.fromisoformat(text)))])
    assert_is_the_house(stored(depot))


WIDE = [
    ["说明：单位℃"],
    ["仓房号", "测温时间", *(f"布点号{n}" for n in range(24)), "最高温", "平均温"],
    *(["1号仓", TIMES[n], *in_point_order(FIELD[n]), 99, 99] for n in (1, 0)),
]


def blob_rows(order):
    return [["仓号", "TestDate", "TSet"], *(["1号仓", TIMES[n], blob(FIELD[n], order).hex()] for n in (0, 1))]


@pytest.mark.parametrize(
    ("rows", "message", "options"),
    [
        (
            [["house", "time", "x", "z", "y", "temp"], *point_rows()],
            "vertical axis: say --column layer=z or --column layer=y",
            {"columns": {"layer": "y"}},
        ),
        ([["warehouse", "batch", *HEADER[2:]], *point_rows()], "--column time=NAME", {"columns": {"time": "batch"}}),
        ([HEADER[1:], *(row[1:] for row in point_rows())], "--warehouse ID", {"warehouse": "1号仓"}),
        (WIDE, "line 3 .*24 points have no positions: give --grid", {"grid": "2x3x4"}),
        (blob_rows("little"), "give --grid", {"grid": "2x3x4"}),
        ([HEADER, *changed(4, lambda layer: layer - 1)], "give --index-base 1,1,0", {"index_base": "1,1,0"}),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(depot, rows, message, options):
    with pytest.raises(InputError, match=f"grain.csv: .*{message}"):
        take(depot, rows)
    assert depot.warehouses() == []
    take(depot, rows, **options)
    assert_is_the_house(stored(depot))


def test_day_or_month_first(depot):
    rows = [HEADER, ["1号仓", "01/02/2024 08:00", 1, 1, 1, 5]]
    with pytest.raises(InputError, match=r"line 2: .*--date-order dmy or --date-order mdy"):
        take(depot, rows)
    take(depot, rows, date_order="mdy")
    assert stored(depot).times[0] == np.datetime64("2024-01-02T00:00")


def test_high_byte_first(depot):
    with pytest.raises(InputError, match="--byte-order big"):
        take(depot, blob_rows("big"), grid="2x3x4")
    take(depot, blob_rows("big"), grid="2x3x4", byte_order="big")
    assert_is_the_house(stored(depot))


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([HEADER, *point_rows(base=0)], {}),
        ([HEADER, *changed(4, lambda layer: 5 - layer)], {"layers_from": "bottom"}),
        ([HEADER, *changed(1, lambda time: time.replace(" 14", " 06"))], {"zone": "UTC"}),
        ([HEADER, *point_rows("other")], {"warehouse": "1号仓"}),
        ([["仓号", "日期", "时间", *HEADER[2:]], *([r[0], *r[1].split(), *r[2:]] for r in point_rows())], {}),
        (
            [
                ["仓号", "时间", "电缆号", "层", "粮温"],
                *([*r[:2], f"{r[2] + 2 * r[3] - 2}#", *r[4:]] for r in point_rows()),
            ],
            {"grid": "2x3x4"},
        ),
        ([HEADER, ["1号仓", TIMES[0], 1, 1, 1, 50], *point_rows(), *point_rows()], {}),
        (
            [
                HEADER,
                *point_rows(),
                *(["1号仓", f"{day} 00:00:00", 9, 9, 9, 1] for day in ("1900-01-01", "2199-01-01")),
            ],
            {},
        ),
    ],
)
def test_other_conventions(depot, rows, options):
    take(depot, rows, **options)
    assert_is_the_house(stored(depot))
    assert take(depot, rows, **options).warehouses[0].scans.unchanged == 2


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["1号仓", TIMES[0], 1, 1, 1, "about 5"], "the temperature 'about 5' is no number"),
        (["1号仓", TIMES[0], 1, 1, 1, "inf"], "the temperature 'inf' is no number"),
        (["1号仓", TIMES[0], 1, 1, 1, 25, 5], "there are more cells than column names"),
        (["1号仓", TIMES[0], 1.5, 1, 1, 5], "the row 1.5 is no whole number"),
        (["1号仓", TIMES[0], 1, 9999, 1, 5], "the point 1, 9999, 1 .* limit of 500"),
        (["1号仓", TIMES[0], 0, 1, 1, 5], "an index is 0"),
        (["1号仓", TIMES[0], 1, 1], "the layer is missing"),
        (["1号仓", "", 1, 1, 1, 5], "the time is missing"),
        (["1号仓", "2024-02-30 10:00:00", 1, 1, 1, 5], "the time '2024-02-30 10:00:00' cannot be read"),
        (["a/b", TIMES[0], 1, 1, 1, 5], "the warehouse name 'a/b'"),
        (["", TIMES[0], 1, 1, 1, 5], "the warehouse is missing"),
    ],
)
def test_a_wrong_row_is_named_and_no_file_is_stored(depot, row, message):
    good = write_csv(Path("good.csv"), [HEADER, *point_rows("2")])
    with pytest.raises(InputError, match=f"grain.csv: line 99: {message}"):
        import_paths(depot, [good, write_csv(FILE, [HEADER, *point_rows(), *point_rows(), [], row])], ReadOptions())
    assert depot.warehouses() == []


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([HEADER, *point_rows(), *point_rows("2")], {"warehouse": "x"}, "several warehouses"),
        ([HEADER, *point_rows()], {"columns": {"time": "batch"}}, "--column time=batch: no such column"),
        ([HEADER], {}, "it has no readings"),
        ([["a", "b"], [1, 2]], {}, "no row has known column names"),
        (WIDE, {"grid": "2x3x3"}, "24 points, but the grid 2x3x3 has 18"),
        (WIDE, {"grid": "2x3x5"}, "24 points, but the grid 2x3x5 has 30"),
        (blob_rows("little"), {"grid": "2x3x3"}, "48 bytes, but the grid 2x3x3 needs 36"),
        ([HEADER, ["w", TIMES[0], 400, 400, 4, 5]], {}, "the limit is 20,000 a warehouse"),
    ],
)
def test_what_would_be_misread_is_refused(depot, rows, options, message):
    with pytest.raises(InputError, match=message):
        take(depot, rows, **options)


@pytest.mark.parametrize("cell", ["0" * 300_000 + "x", "a" * 300_000], ids=["digits", "letters"])
@pytest.mark.parametrize("before", ["", "warehouse,time,row,column,layer,temperature\nw,2025-05-01 14:00,1,1,1,"])
def test_a_very_long_cell_is_refused(depot, before, cell):
    """A pattern that tries every way of splitting it would never end."""
    Path("long.csv").write_text(f"{before}{cell}\n")
    with pytest.raises(InputError):
        take(depot, path=Path("long.csv"))


def test_a_file_past_the_limit_is_refused_unread(depot):
    with FILE.open("wb") as file:
        file.truncate(limits.MAX_CSV_BYTES + 1)
    with pytest.raises(TooLargeError, match="at most 2,000 MB"):
        take(depot)
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "time")
        sheet.write(1_000_000, 16_000, "stray")
    with pytest.raises(TooLargeError, match="WQK1000001"):
        take(depot, path=Path("far.xlsx"))


@pytest.mark.parametrize("wrap", [json.dumps, lambda records: "\n".join(map(json.dumps, records)), "envelope"])
def test_platform_records(depot, wrap):
    air = [{"cfww": 0, "cfws": 80, "cfnw": 0, "cfns": 0}, {"cfww": "21.5", "cfws": None}]
    records = [{"hwdm": "1号仓", "jcsj": TIMES[n], "lswdzjh": packed(FIELD[n], 0) + "|", **air[n]} for n in (0, 1)]
    records.append({**records[0], "jcsj": "1900-01-01 00:00:00"})
    text = json.dumps({"code": 200, "data": {"list": records}}) if wrap == "envelope" else wrap(records)
    Path("records.json").write_text(text)
    notes = take(depot, path=Path("records.json")).notes
    assert_is_the_house(stored(depot))
    assert stored_air(depot).outside_c.tolist() == [0, 21.5]
    assert np.isnan(stored_air(depot).inside_c).all()
    assert "left record 3: the time '1900-01-01 00:00:00' is a placeholder" in notes[0]


def test_a_folder_with_a_workbook(depot):
    Path("in/june").mkdir(parents=True)
    Path("in/notes.docx").touch()
    Path("in/~$open.xlsx").touch()
    write_xlsx("in/june/a.XLSX", 说明=[["无数据"]], 数据=[[], HEADER, *changed(1, datetime.fromisoformat)])
    write_csv(Path("in/air.csv"), [["仓号", "时间", "仓温", "外温", "外湿"], ["1号仓", TIMES[0], "-", 21.5, "60%"]])
    notes = take(depot, path=Path("in")).notes
    assert_is_the_house(stored(depot))
    assert stored_air(depot).outside_rh_pct.tolist() == [60]
    assert ["notes.docx" in notes[0], "'说明'" in notes[1]] == [True, True]


def test_names_that_look_alike(depot):
    rows = point_rows()
    rows[0][0], rows[1][0] = "１号仓", "1号\u200b仓"
    take(depot, [HEADER, *rows])
    assert_is_the_house(stored(depot))
    notes = take(depot, [HEADER, *point_rows("１号仓"), *point_rows("East"), *point_rows("east.")]).notes
    assert depot.warehouses() == ["1号仓", "East", "east."]
    assert notes == ["'East' and 'east.' are kept as different warehouses; check the spelling"]


def test_a_workbooks_percent_cells(depot):
    take(depot, path=write_xlsx(Path("air.xlsx"), air=[["仓号", "时间", "外湿"], ["1号仓", TIMES[0], 0.55]]))
    assert stored_air(depot).outside_rh_pct.tolist() == [55]


def test_merged_cells(depot):
    with xlsxwriter.Workbook("merged.xlsx") as book:
        sheet = book.add_worksheet()
        for place, text in {"B2:B3": "仓房号", "C2:C3": "测温时间", "D2:AA2": "各点温度", "B4:B5": "1号仓"}.items():
            sheet.merge_range(place, text)
        sheet.write_row("D3", WIDE[1][2:])
        sheet.write_row("C4", WIDE[2][1:])
        sheet.write_row("C5", WIDE[3][1:])
    take(depot, path=Path("merged.xlsx"), grid="2x3x4")
    assert_is_the_house(stored(depot))


def report(scan, blocks):
    cables = np.array(in_point_order(FIELD[scan])).reshape(6, 4).astype(str)
    rows = [
        ["某某粮库粮情检测数据报表"],
        ["检测时间：", TIMES[scan], "", "品种", "小麦", "打印时间：2024-07-01"],
        ["仓温 18.2℃", "仓湿 55.0%", "外温", "21.5℃", "气湿：60%"],
    ]
    for labels in blocks:
        rows.append(["层\\电缆", *labels, "最高"])
        rows += [
            [name, *cables[list(labels.values()), z], "99"]
            for z, name in enumerate(["上层", "中上层", "中下层", "下层"])
        ]
        rows.append(["平均", *["12.5"] * len(labels)])
    return [*rows, ["", "最高", "最低"], ["上层", "30", "10"], ["下层", "20", "10"], ["保管员：张"]]


@pytest.mark.parametrize(
    ("blocks", "options"),
    [
        ([{f"{n + 1}#": n for n in range(6)}], {"grid": "2x3x4"}),
        ([{f"电缆{n + 1}": n for n in part} for part in (range(4), range(4, 6))], {"grid": "2x3x4"}),
        ([{f"{n % 2 + 1}-{n // 2 + 1}": n for n in (0, 2, 4, 1, 3, 5)}], {}),
        ([{f"{n + 1}": 2 * n + row for n in range(3)} for row in (0, 1)], {}),
    ],
)
def test_report_sheets(depot, blocks, options):
    other = [["仓号", "2"], *report(0, blocks)]
    other[5][1] = "-"
    write_xlsx("report.xlsx", **{"1号仓": [*report(0, blocks), [], *report(1, blocks)], "Sheet2": other})
    take(depot, path=Path("report.xlsx"), **options)
    assert_is_the_house(stored(depot))
    air = stored_air(depot)
    assert [air.inside_c[1], air.inside_rh_pct[1], air.outside_c[1], air.outside_rh_pct[1]] == [18.2, 55, 21.5, 60]
    assert np.argwhere(np.isnan(stored(depot, "2").temperatures_c)).tolist() == [[0, 0, 0, 0]]


def test_cables_without_a_grid_are_said_to_lie_in_one_row(depot):
    notes = take(depot, report(0, [{f"{n + 1}": n for n in range(6)}]), warehouse="1号仓").notes
    assert stored(depot).grid == (1, 6, 4)
    assert "--grid" in notes[0]


def test_cables_without_a_grid_follow_the_stored_scans(depot):
    take(depot, [HEADER, *point_rows()[:24]])
    take(depot, report(1, [{f"{n + 1}": n for n in range(6)}]), warehouse="1号仓")
    assert_is_the_house(stored(depot))


def test_periods_and_moisture_from_files(depot):
    rows = [["仓号", "开始时间", "结束时间"], ["1号仓", "2024-06-01", "2024-06-20"], ["1号仓", "2024-09-01", ""]]
    with pytest.raises(InputError, match="--period fumigation"):
        take(depot, rows)
    take(depot, rows, period="fumigation")
    take(depot, [["仓号", "取样时间", "水分(%)"], ["1号仓", "2024-10-01", "13.5%"]])
    closed, going_on, sample = (record.entry for record in stored_log(depot))
    assert closed.end == datetime(2024, 6, 21, tzinfo=depot.zone)
    assert (going_on.kind, going_on.end, sample.moisture_pct) == ("fumigation", None, 13.5)


def test_a_weather_forecast_may_lie_in_the_future():
    rows = [["Time", "outside_temperature", "outside_humidity"], ["2124-06-13 14:00", "21.5", "60"], [TIMES[0], 3, ""]]
    air = read_weather_file(write_csv(FILE, [*rows, [TIMES[1], 20, 50]]), ZoneInfo("Asia/Shanghai"))
    assert air.times.tolist() == [*UTC_TIMES[:2].tolist(), datetime(2124, 6, 13, 6)]
    assert air.outside_c.tolist() == [3, 20, 21.5]
    with pytest.raises(InputError, match="needs rows of time, outside_temperature and outside_humidity"):
        read_weather_file(write_csv(FILE, [row[:2] for row in rows]), ZoneInfo("UTC"))


def test_a_workbook_of_excel_97(depot):
    book = xlwt.Workbook()
    sheet = book.add_sheet("粮温")
    for number, row in enumerate([HEADER, *point_rows()]):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    book.save("old.xls")
    take(depot, path=Path("old.xls"))
    assert_is_the_house(stored(depot))
