"""Numbers and flags as people write them. Clean cells take Polars' fast cast; only the others are looked at."""

import re
import unicodedata
from collections.abc import Callable
from math import nan

import numpy as np
import polars as pl

from app.grain.arrays import Flags, Floats
from app.wording.messages import Message, Term

_FAULT = r"\?+|#[a-z/0]+[!?]?|err(or)?|故障|异常|开路|短路|断线"
_NOTHING = re.compile(rf"[-—–_/\\*?]*|n/?a|nan|null|none|nil|\\n|无|空|缺|缺测|未测|未接|未装|{_FAULT}")
_NUMBER = re.compile(
    r"'?第?\s*([-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*(?:°\s*c?|c|度|摄氏度|%\s*(?:rh)?|mm|[#号层行列排根])?"
)
_WORDS = {
    **dict.fromkeys(["true", "yes", "y", "on", "是", "有", "开", "开启", "运行", "\x01"], 1.0),
    **dict.fromkeys(["false", "no", "n", "off", "否", "无", "关", "关闭", "停止", "\x00"], 0.0),
}
# For each kind of work, its names; and the steps that begin it, so that their being done means that it goes on.
_WORK = {
    "fumigation": ("熏蒸", "密闭|封仓|投药|施药"),
    "controlled_atmosphere": ("气调", "密闭|封仓|充氮"),
    "fan_run": ("通风|运行", "开机"),
    "headspace_fan_run": ("通风|排积热|运行", "开机"),
    "recirculation": ("内?环流|运行", "开机"),
    "air_conditioning": ("制冷|控温|运行", "开机"),
    "chilling": ("制冷|冷却|谷冷|运行", "开机"),
    "loading": ("入粮|入库|入仓|进粮|装粮", "开始"),
    "unloading": ("出粮|出库|出仓|卸粮", "开始"),
}
_DONE = "已?(结束|完成|完毕)"
_DRY = re.compile(r"(无|未|没有?|不)[下降]?[雨雪水]+|(晴天?|多云|少云|阴天?|[转间])+|dry|no rain|clear|sunny|cloudy")
_WET = re.compile(
    r"[^无未没不停]*[雨雪雹][^停]*|微量|t|trace|(light |moderate |heavy )?(rain|snow|drizzle|shower)(ing|y|s)?"
)
LARGEST = 1e30
SUMMARY_WORDS = "total|sum|average|mean|max|min|grand total|subtotal|合计|总计|小计|平均|最高|最低|汇总"


def trimmed(cells: pl.Series) -> pl.Series:
    """Null for a blank cell."""
    cells = cells.str.strip_chars()
    return cells.set(cells.eq_missing(""), None)


def numbers(cells: pl.Series, *, words: bool = False, whole: bool = False) -> tuple[Floats, Flags]:
    """The values, NaN where there is none, and the cells that cannot be read.

    With `words`, yes is 1 and no is 0. With `whole`, fractions are not expected, as in tenths of a degree.
    """
    values, unreadable = _read(cells, _word_or_number if words else _number)
    if whole or cells.str.contains(",", literal=True).any():
        unreadable |= _points_between_thousands(cells)
        values[unreadable] = nan
    return values, unreadable


def no_number(name: str, text: str | None) -> Message:
    """Why a cell is refused. `name` is a `Term` for its meaning, or else its column's own name."""
    cell = Message("the_meaning", "the {meaning}", meaning=name) if isinstance(name, Term) else name
    if re.search(r"\d[.,\s]\d{3}\b", text or ""):
        return Message(
            "grouped_number",
            "{cell} {text!r} is no number; write it with no mark between thousands",
            cell=cell,
            text=excerpt(text),
        )
    return Message("no_number", "{cell} {text!r} is no number", cell=cell, text=excerpt(text))


def excerpt(text: str | None) -> str:
    """As much of a cell as a message quotes."""
    return (text or "")[:60]


def _points_between_thousands(cells: pl.Series) -> Flags:
    """Such as -1.270, among other cells of which none has a decimal point."""
    grouped = cells.str.contains(r"^[-+]?[1-9]\d{0,2}\.\d{3}$")
    others = cells.filter(~grouped)
    is_doubtful = others.str.contains(r"\d").any() and not others.str.contains(r"\.\d").any()
    return np.asarray(grouped.fill_null(False).to_numpy() & bool(is_doubtful))


def states(cells: pl.Series, kind: str) -> tuple[Floats, Flags]:
    """Like `numbers`: 1 while the work goes on, and 0 while it does not."""
    values, unreadable = _read(cells, lambda text: _said(text, yes=_going_on(kind), no=_over(kind)))
    return np.where(np.isnan(values), nan, values != 0), unreadable


def rain_mm(cells: pl.Series) -> tuple[Floats, Flags]:
    """Like `numbers`. Rain or snow that is reported in words, or by a flag, counts as 1 mm."""
    return _read(cells, lambda text: _said(text, yes=_WET, no=_DRY))


def report_a_fault(cells: pl.Series) -> Flags:
    """Cells that say that the value is not known, unlike a blank one, which says nothing."""
    return cells.str.contains(f"(?i)^({_FAULT})$").fill_null(False).to_numpy()


def says_nothing(text: str) -> bool:
    return bool(_NOTHING.fullmatch(folded(text)))


def says_no_end(text: str, kind: str) -> bool:
    """What people write in place of the end of a period that goes on."""
    return bool(says_nothing(text) or _going_on(kind).fullmatch(folded(text)))


def _read(cells: pl.Series, read_text: Callable[[str], float | None]) -> tuple[Floats, Flags]:
    values, unreadable = fill_in(cells.cast(pl.Float64, strict=False), cells, read_text)
    array = values.to_numpy(writable=True)
    unreadable |= np.abs(array) > LARGEST
    array[unreadable] = nan
    return array, unreadable


def _going_on(kind: str) -> re.Pattern[str]:
    names, first_steps = _WORK[kind]
    work = f"({names}|{first_steps}|进行|作业)"
    begun = f"已({first_steps})|({first_steps}){_DONE}"
    return re.compile(
        f"正在{work}中?|{work}中|{begun}|[未没]有?(结束|完成|散气)|至今|ongoing|in progress|running|fumigating"
    )


def _over(kind: str) -> re.Pattern[str]:
    names, _ = _WORK[kind]
    return re.compile(f"[未无非]({names})|({names})?{_DONE}|已(散气|停止)|finished|ended|completed|stopped")


def _said(text: str, yes: re.Pattern[str], no: re.Pattern[str]) -> float | None:
    return 1.0 if yes.fullmatch(folded(text)) else 0.0 if no.fullmatch(folded(text)) else _word_or_number(text)


def fill_in(values: pl.Series, cells: pl.Series, read: Callable[[str], float | None]) -> tuple[pl.Series, Flags]:
    """Reads each distinct cell that has no value yet; also returns the cells for which `read` gave None."""
    odd = values.is_null() & cells.is_not_null()
    if odd.any():
        texts = cells.filter(odd).unique()
        found = pl.Series([read(text) for text in texts], dtype=values.dtype)
        values = values.fill_null(cells.replace_strict(texts, found, default=None, return_dtype=values.dtype))
    return values, (odd & values.is_null()).to_numpy(writable=True)


def folded(text: str) -> str:
    """Lower case, with full-width characters and typographic signs made plain."""
    return unicodedata.normalize("NFKC", text).replace("−", "-").strip().casefold()


def _number(text: str) -> float | None:
    if re.search("[²³¹⁰⁴-⁹]", text):  # folding would make 103 of 10³
        return None
    text = folded(text)
    if _NOTHING.fullmatch(text):
        return nan
    if re.fullmatch(r"0x(7777|8888|9999|ffff)", text):
        return int(text, 16) / 10
    match = _NUMBER.fullmatch(text)
    if not match or re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", match[1]):  # a decimal comma, or thousands?
        return None
    return float(match[1].replace(",", "."))


def _word_or_number(text: str) -> float | None:
    return _WORDS.get(folded(text), _number(text))
