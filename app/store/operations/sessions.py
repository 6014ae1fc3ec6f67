"""The dashboard's sessions. Each is a note, named by its token's hash, that holds the name of its key."""

import secrets
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from app.store.notes import write_note
from app.store.operations.keys import Key, hash_secret, key_named
from app.store.tables import notes

SESSION_LIFE = timedelta(days=30)  # from its last renewal
PREFIX = "session:"


def open_session(connection: sa.Connection, key_name: str) -> str:
    """The token, which cannot be had again. Expired sessions are removed meanwhile."""
    expired = notes.c.name.startswith(PREFIX) & (notes.c.written_at <= datetime.now(UTC) - SESSION_LIFE)
    for name in connection.scalars(sa.select(notes.c.name).where(expired)).all():  # by name, which locks no range
        connection.execute(notes.delete().filter_by(name=name))
    token = secrets.token_urlsafe(32)
    write_note(connection, _note(token), key_name)
    return token


def find_session(connection: sa.Connection, token: str) -> tuple[Key, datetime] | None:
    """Its key and when it was last renewed. None once it has ended or expired, or its key is revoked."""
    row = connection.execute(notes.select().filter_by(name=_note(token))).first()
    if row is None or row.written_at <= datetime.now(UTC) - SESSION_LIFE:
        return None
    return (key, row.written_at) if (key := key_named(connection, row.value)) else None


def renew_session(connection: sa.Connection, token: str) -> None:
    """One that has ended meanwhile stays ended."""
    connection.execute(notes.update().filter_by(name=_note(token)).values(written_at=datetime.now(UTC)))


def end_session(connection: sa.Connection, token: str) -> None:
    connection.execute(notes.delete().filter_by(name=_note(token)))


def end_all_sessions(connection: sa.Connection) -> None:
    connection.execute(notes.delete().where(notes.c.name.startswith(PREFIX)))


def _note(token: str) -> str:
    return PREFIX + hash_secret(token)
