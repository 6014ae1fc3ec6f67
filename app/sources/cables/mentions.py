"""The cables that an import's tables speak of. They get their places once all has been read."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from app.errors import TooLargeError
from app.grain.places.labels import Labels, Place, label_key
from app.grain.places.layout import Layout
from app.sources.limits import MAX_POINTS
from app.wording.messages import Message

BY_LABEL = -1  # in place of a point's row. Its column is then the number of its mention
Spot = tuple[float, float]  # x and y
Identity = tuple[str, str, str]  # the labels of a cable's ring, of its row and of itself, as `label_key` gives them
_Cable = TypeVar("_Cable")
# Between two times in seconds: each cable's values in °C, by time.
Readings = Callable[[int, int], dict[int, dict[_Cable, list[float]]]]


class Mention(NamedTuple):
    """A cable as one table gives it. Labels are as written."""

    label: str = ""  # of the cable, or of its column. Empty if its row and column are both plain numbers
    ring_label: str = ""
    row_label: str = ""
    row: int | None = None  # from 1, if it is a plain number
    column: int | None = None
    name: str = ""  # from a column of cables beside those of rows and columns
    first: int | None = 1  # the number of the table's first cable; None if it could be 0 or 1
    source: Identity = ("", "", "")  # in an export: what the depot's own tables call it

    @property
    def identity(self) -> Identity:
        return label_key(self.ring_label), label_key(self.row_label), label_key(self.label)

    @property
    def whole_name(self) -> str:
        return "-".join(filter(None, (self.ring_label, self.row_label, self.label)))

    @property
    def number(self) -> int | None:
        """If its label could be a position."""
        label = self.identity[2]
        return int(label) if label.isdecimal() and len(label) < 5 and not self.row_label else None

    @property
    def turn(self) -> int | None:
        """That position, from 0."""
        number = self.number
        return None if number is None or self.first is None or number < self.first else number - self.first


@dataclass(frozen=True)
class StoredHouse:
    labels: Labels | None = None
    layout: Layout | None = None
    has_scans: bool = False
    # These take longer to find, and are seldom needed.
    rows_and_columns: Callable[[], tuple[int, int]] = lambda: (1, 0)  # of the grid in force
    most_columns: Callable[[], int] = lambda: 0  # of any scan
    cable_lengths: Callable[[], dict[Place, int]] = dict  # down to the last sensor that was read lately
    scans_span_s: Callable[[], tuple[int, int] | None] = lambda: None  # the times of the first and the last
    readings: Readings[Place] = lambda since_s, until_s: {}


class Mentions:
    """Of one warehouse."""

    def __init__(self) -> None:
        self.numbers: dict[Mention, int] = {}
        self.beside: tuple[int, ...] = (0, 0)  # the rows and columns of the points that came with their places
        self.read_beside: set[Place] = set()  # which of those had a value; noted only of an export with labels
        self.spans_s: dict[Mention, tuple[int, int]] = {}  # the times of each one's first and last point
        # These two count from 1, and are noted only where that is the bottom.
        self.layers: dict[Mention, set[int]] = defaultdict(set)
        self.highest_read: dict[Mention, int] = {}  # without what may be padding
        self._spots: dict[Mention, set[Spot]] = defaultdict(set)

    def add(self, mention: Mention, spot: Spot | None) -> int:
        if len(self.numbers) > MAX_POINTS:
            raise TooLargeError(
                Message(
                    "too_many_cables",
                    "a warehouse has more than {limit:,} cables; is that the right column?",
                    limit=MAX_POINTS,
                )
            )
        if spot and len(self._spots[mention]) < 2:
            self._spots[mention].add(spot)
        return self.numbers.setdefault(mention, len(self.numbers))

    def spot(self, mention: Mention) -> Spot | None:
        """None if x or y change along the cable, for then one of them is the depth."""
        spots = self._spots[mention]
        return min(spots) if len(spots) == 1 else None
