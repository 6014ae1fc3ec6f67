"""API keys. They are 256 random bits, so an unsalted hash gives nothing away."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import Literal, get_args

import sqlalchemy as sa
from pydantic import BaseModel

from app.errors import ConflictError, NotFoundError
from app.store.pages import as_dicts
from app.store.tables import api_keys
from app.store.warehouses import check_name
from app.wording.messages import Message

Role = Literal["viewer", "operator", "admin"]

_IN_USE = api_keys.select().filter_by(sha256=sa.bindparam("hash"), revoked_at=None)  # built once: every request asks


class Key(BaseModel):
    name: str
    role: Role
    created_at: datetime
    revoked_at: datetime | None

    def may_act_as(self, role: Role) -> bool:
        return get_args(Role).index(self.role) >= get_args(Role).index(role)


def create_key(connection: sa.Connection, name: str, role: Role) -> str:
    """The secret, which cannot be had again."""
    secret = f"granair_{secrets.token_urlsafe(32)}"
    check_name(name, "key name")
    row = {"name": name, "sha256": hash_secret(secret), "role": role, "created_at": datetime.now(UTC)}
    try:
        connection.execute(api_keys.insert(), row)
    except sa.exc.IntegrityError:
        raise ConflictError(f"there is already a key named {name!r}; names stay taken, as records cite them") from None
    return secret


def find_key(connection: sa.Connection, secret: str) -> Key | None:
    row = connection.execute(_IN_USE, {"hash": hash_secret(secret)}).mappings().first()
    return None if row is None else Key.model_validate(dict(row))


def key_named(connection: sa.Connection, name: str) -> Key | None:
    """None once it is revoked."""
    row = connection.execute(api_keys.select().filter_by(name=name, revoked_at=None)).mappings().first()
    return None if row is None else Key.model_validate(dict(row))


def list_keys(connection: sa.Connection) -> list[Key]:
    return [Key.model_validate(row) for row in as_dicts(connection.execute(api_keys.select().order_by("id")))]


def revoke_key(connection: sa.Connection, name: str) -> None:
    update = api_keys.update().filter_by(name=name, revoked_at=None).values(revoked_at=datetime.now(UTC))
    if not connection.execute(update).rowcount:
        raise NotFoundError(Message("no_such_key", "there is no key in use named {name!r}", name=name))


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
