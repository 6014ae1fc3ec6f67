"""Pydantic's complaints as messages. Their codes are its types of error."""

import re
from collections.abc import Mapping
from typing import Any

from app.wording.messages import Joined, Message

LONGEST_VALUE = 300  # characters; some are the user's own
_TIME = "Input should be a valid datetime, such as 2025-05-01T14:00:00+08:00"
_DATE = "Input should be a valid date, such as 2025-05-01"
_OBJECT = "Input should be a valid dictionary"
SENTENCES = {
    "missing": "Field required",
    "extra_forbidden": "unknown key",
    "greater_than": "Input should be greater than {gt}",
    "greater_than_equal": "Input should be greater than or equal to {ge}",
    "less_than": "Input should be less than {lt}",
    "less_than_equal": "Input should be less than or equal to {le}",
    "finite_number": "Input should be a finite number",
    **dict.fromkeys(["float_type", "float_parsing"], "Input should be a valid number"),
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], "Input should be a valid integer"),
    **dict.fromkeys(["bool_type", "bool_parsing"], "Input should be a valid boolean"),
    **dict.fromkeys(["string_type", "string_unicode"], "Input should be a valid string"),
    "string_too_short": "String should have at least {min_length} characters",
    "string_too_long": "String should have at most {max_length} characters",
    "string_pattern_mismatch": "String should match pattern {pattern!r}",
    "too_short": "Input should have at least {min_length} items",
    "too_long": "Input should have at most {max_length} items",
    **dict.fromkeys(["list_type", "tuple_type"], "Input should be a valid list"),
    **dict.fromkeys(["dict_type", "model_type", "model_attributes_type"], _OBJECT),
    **dict.fromkeys(["literal_error", "enum"], "Input should be {expected}"),
    "union_tag_not_found": "the key {discriminator} is missing",
    "union_tag_invalid": "{discriminator} should be one of {expected_tags}, not {tag!r}",
    **dict.fromkeys(["datetime_type", "datetime_parsing", "datetime_from_date_parsing"], _TIME),
    **dict.fromkeys(["date_type", "date_parsing", "date_from_datetime_parsing", "date_from_datetime_inexact"], _DATE),
    "timezone_aware": "Input should have timezone info",
    "zoneinfo_str": "invalid timezone: {value}; write it as Asia/Shanghai",
    "json_invalid": "JSON decode error",
}


def cause_of(problem: Mapping[str, Any]) -> Message:
    """The input is left out, since it may be a password. A validator of ours raises `ValueError(Message(...))`."""
    kind, known = problem["type"], dict(problem.get("ctx", {}))
    if isinstance(error := known.get("error"), ValueError) and error.args and isinstance(error.args[0], Message):
        return error.args[0]
    if kind == "string_pattern_mismatch" and (count := re.search(r"\{(\d+)\}\$$", known["pattern"])):
        return Message("wrong_code_length", "write exactly {count} letters or digits", count=int(count[1]))
    if kind not in SENTENCES:
        return Message.plain(str(problem["msg"]).removeprefix("Value error, "), kind)
    values = {name: _as_written(value) for name, value in known.items() if f"{{{name}" in SENTENCES[kind]}
    if "expected" in values:
        values["expected"] = Joined(values["expected"].split(" or "), " or ")
    return Message(kind, SENTENCES[kind], **values)


def _as_written(value: Any) -> Any:
    if isinstance(value, str):
        return value[:LONGEST_VALUE]
    return int(value) if isinstance(value, float) and value.is_integer() else value
