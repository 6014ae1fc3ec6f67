"""Settles whether an import is stored or cancelled, whichever thread or process works on it."""

from dataclasses import dataclass
from pathlib import Path

from app.errors import ConflictError
from app.wording.messages import Message

CANCELLED = Message("upload_cancelled", "the upload was cancelled, and nothing of it was stored")


@dataclass(frozen=True)
class Ticket:
    """A file that only one can delete: the import just before it commits, or else whoever cancels it."""

    path: Path | None = None  # without one, the import cannot be cancelled

    def take(self) -> bool:
        try:
            if self.path:
                self.path.unlink()
        except FileNotFoundError:
            return False
        return True

    def take_to_commit(self) -> None:
        if not self.take():
            raise ConflictError(CANCELLED)

    def stop_if_cancelled(self) -> None:
        if self.path and not self.path.exists():
            raise ConflictError(CANCELLED)


NO_TICKET = Ticket()
