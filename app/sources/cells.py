"""Numbers and flags as people write them. Clean cells take Polars' fast cast; only the others are looked at."""

import re
import unicodedata
from collections.abc import Callable
from math import nan

import numpy as np
import polars as pl

from app.grain.arrays import Flags, Floats

_NOTHING = re.compile(
    r"[-—–_/\\*?]*|n/?a|nan|null|none|nil|\\n|#[a-z/0]+[!?]?|err(or)?|无|空|缺|缺测|未测|故障|异常|开路|短路|断线|未接|未装"
)
_NUMBER = re.compile(
    r"'?第?\s*([-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?:°\s*c?|c|度|摄氏度|%\s*(?:rh)?|mm|[#号层行列排根])?"
)
_WORDS = {
    **dict.fromkeys(["true", "yes", "y", "on", "是", "有", "开", "开启", "运行", "\x01"], 1.0),
    **dict.fromkeys(["false", "no", "n", "off", "否", "无", "关", "关闭", "停止", "\x00"], 0.0),
}
LARGEST = 1e30


def trimmed(cells: pl.Series) -> pl.Series:
    """Null for a blank cell."""
    cells = cells.str.strip_chars()
    return cells.set(cells.eq_missing(""), None)


def numbers(cells: pl.Series, *, words: bool = False) -> tuple[Floats, Flags]:
    """The values, NaN where there is none, and the cells that cannot be read. With `words`, yes is 1 and no is 0."""
    values = cells.cast(pl.Float64, strict=False)
    values, unreadable = fill_in(values, cells, _word_or_number if words else _number)
    array = values.to_numpy(writable=True)
    unreadable |= np.abs(array) > LARGEST
    array[unreadable] = nan
    return array, unreadable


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
