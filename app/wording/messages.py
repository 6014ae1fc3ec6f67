"""An error or a note: a code with values, and the sentence that is made of them.

Each of these is a string, in English and in a command's terms, which is how logs and commands show it. `spoken` gives
it in the language and terms of the present request. So pass one on as a value of another, and never in an f-string.
"""

from collections.abc import Iterable, Iterator
from math import isfinite
from typing import Any, Literal, Self

from app.language import translate

Separator = Literal[", ", "; ", ": ", " and ", " or ", " "]


class Text(str):
    def spoken(self) -> str:
        raise NotImplementedError

    def as_json(self, *, stored: bool = False) -> Any:
        """With `stored`, it has all that `restored` needs."""
        return encodable(self)

    def walk(self) -> Iterator["Text"]:
        """Itself, and every text within it."""
        yield self

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (type(self), str(self)), vars(self)


class Message(Text):
    """Write the code and the sentence out in the call, where tests/locale finds them."""

    code: str
    sentence: str
    values: dict[str, Any]
    where: tuple[str, ...] = ()  # such as a file and its line

    def __new__(cls, code: str, sentence: str, /, **values: Any) -> Self:
        return cls._of(code, sentence, values, ())

    @classmethod
    def _of(cls, code: str, sentence: str, values: dict[str, Any], where: tuple[str, ...]) -> Self:
        self = str.__new__(cls, ": ".join((*where, sentence.format_map(values))))
        self.code, self.sentence, self.values, self.where = code, sentence, values, where
        return self

    @classmethod
    def plain(cls, text: str, code: str = "other") -> Self:
        """For English that has no sentence of its own."""
        return cls._of(code, "{text}", {"text": text}, ())

    def at(self, *places: str) -> Self:
        """The same, led by what it is about."""
        return self._of(self.code, self.sentence, self.values, (*filter(None, places), *self.where))

    def cause(self) -> str:
        """Spoken, without where."""
        return translate(self.sentence).format_map({name: spoken(value) for name, value in self.values.items()})

    def spoken(self) -> str:
        return Joined([*self.where, self.cause()], ": ").spoken()

    def as_json(self, *, stored: bool = False) -> dict[str, Any]:
        values = self.values | ({"where": Joined(self.where, ": ")} if self.where else {})
        shown = {"code": self.code, "values": {name: _as_json(value, stored) for name, value in values.items()}}
        return shown | ({"sentence": self.sentence} if stored else {})

    def walk(self) -> Iterator[Text]:
        yield self
        yield from _texts_in(self.values.values())


class Term(Text):
    """A word of Granair's own, such as a column's meaning, that is translated within a sentence."""

    def spoken(self) -> str:
        return translate(self, "term")

    def as_json(self, *, stored: bool = False) -> Any:
        return {"term": str(self)} if stored else str(self)


class Joined(Text):
    items: tuple[str, ...]
    separator: Separator

    def __new__(cls, items: Iterable[str], separator: Separator = ", ") -> Self:
        items = tuple(items)
        self = str.__new__(cls, separator.join(items))
        self.items, self.separator = items, separator
        return self

    def spoken(self) -> str:
        return translate(self.separator, "separator").join(filter(None, map(spoken, self.items)))

    def as_json(self, *, stored: bool = False) -> Any:
        items = [_as_json(item, stored) for item in self.items]
        return {"items": items, "separator": self.separator} if stored else items

    def walk(self) -> Iterator[Text]:
        return _texts_in(self.items)


def spoken(value: Any) -> Any:
    return value.spoken() if isinstance(value, Text) else value


def restored(stored: Any) -> Any:
    """It keeps its sentence, so a release that words it otherwise still shows it."""
    if not isinstance(stored, dict):
        return stored
    if "term" in stored:
        return Term(stored["term"])
    if "items" in stored:
        return Joined(map(restored, stored["items"]), stored["separator"])
    values = {name: restored(value) for name, value in stored["values"].items()}
    where = values.pop("where").items if "where" in values else ()
    return Message._of(stored["code"], stored["sentence"], values, where)


def _texts_in(values: Iterable[Any]) -> Iterator[Text]:
    return (text for value in values if isinstance(value, Text) for text in value.walk())


def _as_json(value: Any, stored: bool) -> Any:
    if isinstance(value, Text):
        return value.as_json(stored=stored)
    value = value.item() if hasattr(value, "item") else value  # NumPy's numbers
    return value if isinstance(value, int | float) and isfinite(value) else encodable(str(value))


def encodable(text: str) -> str:
    """JSON can spell half a character."""
    return text.encode(errors="replace").decode()
