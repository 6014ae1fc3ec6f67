"""Where cables are numbered from 1, the number is the position."""

from collections.abc import Iterable

from app.grain.places.labels import Place, label_key
from app.sources.cables.mentions import Mention

MISSING_COLUMNS = 2  # a number that leaves more of them empty is an id, and no position
Grid = tuple[int, int, int] | None  # as stated


def starts_numbered(mentions: list[Mention], names: Iterable[str | None], grid: Grid) -> bool:
    """Whether a new house's labels are positions. `names` are those in its layout."""
    named = {label_key(name) for name in names if name}
    places = positions_of(mentions, grid, grid[0] if grid else 1, 0)
    rings, has_rows = {each.identity[0] for each in places} - {""}, bool(grid and grid[0] > 1)
    if len(places) < len(mentions) or len(rings) > has_rows or any(each.identity[2] in named for each in places):
        return False
    if grid:
        return all(column <= grid[1] for _, column in places.values())
    return not places or (1, 1) in places.values()


def positions_of(mentions: list[Mention], grid: Grid, width: int, columns: int) -> dict[Mention, Place]:
    """Of those whose numbers lie within so many columns, or run on from there."""
    turns = {each: each.turn for each in mentions if each.turn is not None}
    positions = {}
    for mention, turn in sorted(turns.items(), key=lambda pair: pair[1]):
        place = in_turn(turn, width)
        if grid or place[1] <= columns + 1 + MISSING_COLUMNS:
            positions[mention], columns = place, max(columns, place[1])
    return positions


def in_turn(turn: int, width: int) -> Place:
    """Across the width, then along the length."""
    return turn % width + 1, turn // width + 1
