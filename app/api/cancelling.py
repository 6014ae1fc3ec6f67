"""Cancelling an upload by the id that its sender gave it. A connection that merely drops cancels nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from app.errors import ConflictError
from app.service.intake.ticket import CANCELLED, NO_TICKET, Ticket
from app.wording.messages import Message

REMEMBERED = 10_000  # uploads that are over, or were cancelled before they came


@dataclass
class _Upload:
    ticket: Ticket | None = None  # while its request runs
    stores_nothing: bool = False
    came_after_its_cancel: bool = False

    def cancel(self) -> None:
        self.stores_nothing |= self.ticket is not None and self.ticket.take()


class Uploads:
    """By author and id. Only the event loop uses it, so it needs no lock."""

    def __init__(self) -> None:
        self._uploads: dict[tuple[str, str], _Upload] = {}

    @contextmanager
    def running(self, author: str, upload_id: str | None) -> Iterator[Ticket]:
        if upload_id is None:
            yield NO_TICKET
            return
        if known := self._uploads.get((author, upload_id)):
            taken = Message("upload_id_taken", "this upload_id has been used; each upload needs a new one")
            raise ConflictError(CANCELLED if known.came_after_its_cancel else taken)
        with TemporaryDirectory(prefix="granair-") as folder:
            (path := Path(folder, "ticket")).touch()
            upload = self._remember(author, upload_id, _Upload(ticket := Ticket(path)))
            try:
                yield ticket
            finally:
                upload.cancel()  # one that was refused has left its ticket
                upload.ticket = None

    def cancel(self, author: str, upload_id: str) -> None:
        """It may overtake its upload."""
        if not (upload := self._uploads.get((author, upload_id))):
            upload = self._remember(author, upload_id, _Upload(stores_nothing=True, came_after_its_cancel=True))
        upload.cancel()
        if not upload.stores_nothing:
            raise ConflictError(
                Message("too_late_to_cancel", "it is too late to cancel; the upload's own answer says what was stored")
            )

    def _remember(self, author: str, upload_id: str, upload: _Upload) -> _Upload:
        if len(self._uploads) >= REMEMBERED:
            del self._uploads[next(key for key, each in self._uploads.items() if each.ticket is None)]
        self._uploads[author, upload_id] = upload
        return upload
