"""The printed report of a scan: labelled values at the top, then cables across and layers down."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from app.errors import InputError
from app.sources.cells import folded
from app.sources.files.sheets import Line
from app.sources.headers import AIR, NAMES, plain
from app.wording.messages import Message

_FACTS = ("warehouse", "date", "time", *AIR[:4])
_MEANING = {name: meaning for meaning in _FACTS for name in NAMES[meaning]}
_LABEL = re.compile(
    r"(?<![\w])("
    + "|".join("[ _]?".join(name) for name in sorted(_MEANING, key=len, reverse=True))
    + r")(?:\s*\([^()]*\))?(?: *:|(?=[\s\d+-]|$))",
    re.IGNORECASE,
)
_DEPTHS = [
    "表层 顶层 top",
    "上层 upper",
    "中上层 uppermiddle",
    "中层 middle",
    "中下层 lowermiddle",
    "下层 lower",
    "底层 bottom",
]
_DEPTH = {name: depth for depth, names in enumerate(_DEPTHS) for name in names.split()}
_NUMBERED_LAYER = re.compile(r"第?(\d{1,3}|[一二三四五六七八九])层|(?:layer|层)(\d{1,3})")
_CABLE = re.compile(r"(?:第|电缆|缆|cable|no\.?|c|#)? *(\d{1,4})(?:-(\d{1,4}))? *(?:#|号|根|列)?(?:电缆|缆)?")
_LABELLED_CABLE = re.compile(r"[a-z]{1,3}[-_]?\d{1,4}")


@dataclass
class _Block:
    cables: dict[int, tuple[int | str, int | None]]  # by column: a cable's number or label, or its row and column
    layers: list[tuple[Line, str]] = field(default_factory=list)


@dataclass
class _Report:
    facts: dict[str, str] = field(default_factory=dict)
    blocks: list[_Block] = field(default_factory=list)


def is_report(head: list[Line]) -> bool:
    return any(len(block.layers) > 1 for report in _reports(head) for block in report.blocks)


def report_tables(lines: Iterable[Line], sheet_name: str | None) -> Iterator[tuple[list[str], list[Line]]]:
    """Each report on the sheet as column names and a row a point."""
    warehouse = "" if re.fullmatch(r"(sheet|工作表)\s*\d*|", sheet_name or "", re.IGNORECASE) else sheet_name or ""
    for report in _reports(lines):
        if not report.facts.keys() & {"time", "date"}:
            raise InputError(
                Message(
                    "report_without_time", "the report has no time: it needs a cell such as 检测时间 2025-05-01 14:00"
                )
            )
        facts = {"warehouse": warehouse or report.facts.get("title", ""), **report.facts}
        facts.pop("title", None)
        warehouse = facts["warehouse"]
        cables = [cable for block in report.blocks for cable in block.cables.values()]
        placed = all(column is not None for _, column in cables)
        block_a_row = not placed and len(set(cables)) < len(cables)  # each block counts its cables anew
        depths = sorted({_DEPTH[name] for block in report.blocks for _, name in block.layers if name in _DEPTH})
        points = []
        for row, block in enumerate(report.blocks, 1):
            for (number, cells), name in block.layers:
                layer = depths.index(_DEPTH[name]) + 1 if name in _DEPTH else _layer_number(name)
                for index, (first, second) in block.cables.items():
                    place = (first, second) if placed else (row, first) if block_a_row else (first,)
                    value = cells[index] if index < len(cells) else ""
                    points.append((number, [*facts.values(), *map(str, place), str(layer), value]))
        yield [*facts, *(("row", "column") if placed or block_a_row else ("cable",)), "layer", "temperature"], points


def _reports(lines: Iterable[Line]) -> Iterator[_Report]:
    report, block = _Report(), None
    for line in lines:
        cells = line[1]
        filled = [index for index, cell in enumerate(cells) if cell.strip()]
        label = next((index for index in filled[:2] if _is_layer(plain(cells[index]))), None)
        if label is not None and block and label < max(block.cables):
            name = plain(cells[label])
            if any(name == earlier for _, earlier in block.layers):
                block = _Block(block.cables)
            if not block.layers:
                block.cables = {index: cable for index, cable in block.cables.items() if index > label}
                report.blocks.append(block)
            block.layers.append((line, name))
        elif label is None and filled:
            facts = _facts(cells)
            if report.blocks and facts.keys() & report.facts.keys() & {"warehouse", "time", "date", "title"}:
                yield report
                report = _Report()
            report.facts = {**facts, **report.facts}
            numbered = {
                index: (int(match[1]), int(match[2]) if match[2] else None)
                for index in filled
                if (match := _CABLE.fullmatch(folded(cells[index])))
            }
            labelled = [index for index in filled if _LABELLED_CABLE.fullmatch(folded(cells[index]))]
            cables: dict[int, tuple[int | str, int | None]] = {**numbered}
            if len(labelled) > 1 and not numbered:
                cables = {index: (cells[index].strip(), None) for index in labelled}
            # Any other row with numbers in it, such as the cables' means, heads no block.
            numbers = [cable[0] for cable in numbered.values()]
            heads = cables and not facts and numbers == sorted(numbers) and len(set(cables.values())) == len(cables)
            if heads:
                block = _Block(cables)
            elif block and block.layers and not re.fullmatch(r"第?\d+[行排]", plain(cells[filled[0]])):
                block = None
    if report.blocks:
        yield report


def _facts(cells: list[str]) -> dict[str, str]:
    text = "\t".join(cells).translate({ord("："): ":", ord("（"): "(", ord("）"): ")", ord("　"): " "})
    pieces = _LABEL.split(text)
    facts = {}
    for label, following in zip(pieces[1::2], pieces[2::2], strict=True):
        meaning = _MEANING[plain(label)]
        value = re.split(r"\t| {2,}| +[^\s\d:]+:", following.strip(" \t:"))[0].strip(" ,;，；")
        if value and (meaning == "warehouse" or any(character.isdigit() for character in value)):
            facts[meaning] = value
    if title := re.search(r"([A-Za-z]{0,16}\d{1,16}号?仓).{0,200}粮情", unicodedata.normalize("NFKC", text)):
        facts["title"] = title[1]
    return facts


def _is_layer(name: str) -> bool:
    return name in _DEPTH or bool(_NUMBERED_LAYER.fullmatch(name))


def _layer_number(name: str) -> int:
    number = re.sub("第|层|layer", "", name)
    return int(number) if number.isdecimal() else int(unicodedata.numeric(number))
