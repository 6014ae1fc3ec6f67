"""JSON records as rows of text."""

import json
import re
import sys
from collections.abc import Generator, Iterator
from typing import Any

from app.errors import InputError, TooLargeError
from app.sources import limits
from app.sources.files.sheets import Sheet, cell_text
from app.wording.callers import NotForKeepers
from app.wording.messages import Message, Term

TOO_DEEP = Message("json_too_deep", "the JSON is nested too deeply")
_AS_WRITTEN = json.JSONDecoder(parse_int=sys.intern, parse_float=sys.intern)  # equal numbers share their text
_SPACE = re.compile(r"\s*")


def json_items(text: str, decoder: json.JSONDecoder = _AS_WRITTEN) -> Iterator[Any]:
    """Of one value, or one a line. An outermost list comes item by item, so it is never in memory whole."""

    def past_space(position: int) -> int:
        return _SPACE.match(text, position).end()  # type: ignore[union-attr]

    def list_items(position: int) -> Generator[Any, None, int]:
        if text.startswith("]", position):
            return position + 1
        while True:
            item, position = decoder.raw_decode(text, position)
            yield item
            position = past_space(position)
            if text.startswith("]", position):
                return position + 1
            if not text.startswith(",", position):
                raise json.JSONDecodeError("Expecting ',' delimiter", text, position)
            position = past_space(position + 1)

    position = 0
    try:
        while (position := past_space(position)) < len(text):
            if text[position] == "[":
                position = yield from list_items(past_space(position + 1))
            else:
                value, position = decoder.raw_decode(text, position)
                yield value
    except json.JSONDecodeError as error:
        raise InputError(
            Message(
                "not_json",
                "line {line}, column {column}: not valid JSON{cause}",
                line=error.lineno,
                column=error.colno,
                cause=NotForKeepers(f" ({error.msg})"),
            )
        ) from None
    except ValueError:
        raise InputError(Message("json_number_too_long", "the JSON has a number with thousands of digits")) from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def _unwrapped(value: Any, outer: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Records inherit the plain values around them, such as a scan's time around its points."""
    if isinstance(value, list):
        for item in value:
            yield from _unwrapped(item, outer)
    elif isinstance(value, dict):
        own = {**outer, **{key: item for key, item in value.items() if not isinstance(item, list | dict)}}
        inner = [item for item in value.values() if _holds_records(item)]
        for item in value.values():
            if isinstance(item, dict) and not _holds_records(item):
                own = {**item, **own}
        yield from _unwrapped(inner, own) if inner else [own]
    elif value is not None:
        raise InputError(
            Message(
                "json_not_records", "JSON records must be objects with named values, not {text!r}", text=str(value)[:40]
            )
        )


def _holds_records(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_records, value.values()))
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def records_sheet(parsed: object) -> Sheet:
    """A list of records, one record, or a list inside an envelope such as {"data": [...]}.

    It may also be a function that yields them. That is called twice: for the keys, and then for the values.
    """

    def records() -> Iterator[dict[str, Any]]:
        for item in parsed() if callable(parsed) else [parsed]:
            try:
                yield from _unwrapped(item, {})
            except RecursionError:
                raise InputError(TOO_DEEP) from None

    keys: dict[str, Any] = {}
    for count, record in enumerate(records(), 1):
        keys |= record
        if len(keys) > limits.MAX_COLUMNS or len(keys) * count > limits.MAX_SHEET_CELLS:
            raise TooLargeError(
                Message(
                    "records_too_large",
                    "the records have more than {limit:,} values or too many keys",
                    limit=limits.MAX_SHEET_CELLS,
                )
            )
    names = list(keys)
    rows = ((number, [cell_text(record.get(name)) for name in names]) for number, record in enumerate(records(), 1))
    return Sheet(None, [(0, names)], rows, Term("record"))
