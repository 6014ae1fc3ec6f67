"""The language that sentences are spoken in. Texts are written in English and looked up in app/locale."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Literal

Language = Literal["zh", "en"]

_current: ContextVar[Language] = ContextVar("language", default="en")


def translate(text: str, context: str | None = None) -> str:
    """The English text in the current language; as it is where the catalogue lacks it. `context` is its msgctxt."""
    return catalogue(_current.get()).get(catalogue_key(text, context), text)


def catalogue_key(text: str, context: str | None) -> str:
    return f"{context}\x04{text}" if context else text  # as gettext does


def current_language() -> Language:
    return _current.get()


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


@cache
def catalogue(language: Language) -> dict[str, str]:
    if language == "en":
        return {}
    from babel.messages.pofile import read_po  # slow to import, and English needs none

    texts: dict[str, str] = {}
    for path in sorted((Path(__file__).parent / "locale" / language).glob("*.po")):
        with path.open("rb") as file:
            entries = filter(lambda entry: entry.id, read_po(file, abort_invalid=True))
            texts |= {catalogue_key(str(entry.id), entry.context): str(entry.string) for entry in entries}
    return texts
