"""What a source may tell of that keeps the fans off. The advice needs these too, so this reads no tables."""

from datetime import timedelta
from typing import Literal, NamedTuple

from app.grain.log import HANDLED, SEALED

Topic = Literal["gas", "handling", "rain"]
RAIN = "precipitation"
RAIN_MATTERS = timedelta(days=2)  # as long as air can be set to count
TOPICS: dict[str, Topic] = {**dict.fromkeys(SEALED, "gas"), **dict.fromkeys(HANDLED, "handling"), RAIN: "rain"}


class Unplaced(NamedTuple):
    """A row that tells of what keeps the fans off, but whose time or warehouse cannot be read."""

    topic: Topic
    warehouse: str | None
