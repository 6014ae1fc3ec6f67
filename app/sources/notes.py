"""An import's notes, with those that come again and again summed up, so that they do not bury the rest."""

from collections import defaultdict
from collections.abc import Iterable

from app.wording.callers import options_named
from app.wording.messages import Joined, Message, Term

EXAMPLES = 3


def summed_up(notes: Iterable[Message]) -> list[Message]:
    kinds: dict[tuple[str, ...], list[Message]] = defaultdict(list)
    for note in dict.fromkeys(notes):
        kinds[_kind(note)].append(note)
    lines = []
    for alike in kinds.values():
        lines += alike[:EXAMPLES]
        if rest := alike[EXAMPLES:]:
            lines.append(_more_of(rest))
    return lines


def _kind(note: Message) -> tuple[str, ...]:
    """Its code, and those of the causes within it, with what they speak of."""
    parts = [part for part in note.walk() if isinstance(part, Message | Term)]
    return *(part.code if isinstance(part, Message) else part for part in parts), *options_named(note)


def _more_of(rest: list[Message]) -> Message:
    places = list(dict.fromkeys(note.where[0] for note in rest if note.where))
    if not places:
        return Message("more_alike", "{count:,} more like the last", count=len(rest))
    shown: str = Joined(places[:EXAMPLES], "; ")
    if len(places) > EXAMPLES:
        shown = Message("and_other_places", "{places} and {count:,} others", places=shown, count=len(places) - EXAMPLES)
    return Message("more_alike_in", "{count:,} more like the last, in {places}", count=len(rest), places=shown)
