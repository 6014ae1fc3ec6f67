"""Options and keys in the terms of whoever asks: a command's flags, a request's parameters, or a form's labels."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal, Self

from app.language import translate
from app.wording.form_labels import FORM_LABELS
from app.wording.messages import Joined, Message, Text, encodable, spoken

Caller = Literal["command", "request", "form"]

_current: ContextVar[Caller] = ContextVar("caller", default="command")
_TO_FILL_IN = ("ID", "NAME", "ROWSxCOLUMNSxLAYERS")


@contextmanager
def answering(caller: Caller) -> Iterator[None]:
    token = _current.set(caller)
    try:
        yield
    finally:
        _current.reset(token)


class Option(Text):
    """By its name as a query parameter. Without a value it is a switch."""

    name: str
    value: str | None

    def __new__(cls, name: str, value: str | None = None) -> Self:
        flag = f"--{name.replace('_', '-')}"
        self = str.__new__(cls, flag if value is None else f"{flag} {_for_a_shell(name, value)}")
        self.name, self.value = name, value
        return self

    def spoken(self) -> str:
        if _current.get() == "form":
            return translate("“{field}”").format(field=self._in_the_form())
        return f"{self.name}={self.as_json()['value']}" if _current.get() == "request" else str(self)

    def as_json(self, *, stored: bool = False) -> Any:
        value = "true" if self.value is None else encodable(self.value)
        return str(self) if stored else {"option": self.name, "value": value}

    def _in_the_form(self) -> str:
        label = translate(FORM_LABELS["option"][self.name])
        if self.value is None or self.value in _TO_FILL_IN:
            return label
        if choice := FORM_LABELS.get(self.name, {}).get(self.value):
            return Joined([label, translate(choice)], ": ").spoken()
        return Joined([label, re.sub("=NAME$", f"={translate('its name')}", self.value)], ": ").spoken()


class Key(Text):
    """Where a wrong value lies in a request, such as body.cables.3.x_m."""

    parts: list[str]

    def __new__(cls, *parts: object) -> Self:
        self = str.__new__(cls, ".".join(map(str, parts)))
        self.parts = list(map(str, parts))
        return self

    def spoken(self) -> str:
        if _current.get() != "form":
            return str(self)
        labels = FORM_LABELS["option"] | FORM_LABELS["key"]
        return next((translate(labels[part]) for part in reversed(self.parts) if part in labels), "")


class NotForKeepers(Text):
    """A part that a form leaves out, such as a command to run, or a library's own words."""

    part: str

    def __new__(cls, part: str) -> Self:
        self = str.__new__(cls, part)
        self.part = part
        return self

    def spoken(self) -> str:
        return "" if _current.get() == "form" else str(spoken(self.part))

    def walk(self) -> Iterator[Text]:
        return Joined([self.part]).walk()


def options_named(message: Message) -> list[str]:
    return list(dict.fromkeys(text.name for text in message.walk() if isinstance(text, Option)))


def wrong_fields(message: Message) -> dict[str, str]:
    """What is wrong with each, by the last part of its key, which is a form's name for the field."""
    causes = (text for text in message.walk() if isinstance(text, Message))
    return {key.parts[-1]: cause.cause() for cause in causes for key in cause.where if isinstance(key, Key)}


def _for_a_shell(name: str, value: str) -> str:
    meaning, sign, text = value.partition("=") if name == "column" and "=" in value else ("", "", value)
    return meaning + sign + (f'"{text}"' if re.search(r"[\s()#&;|<>]", text) else text)
