"""Errors as RFC 9457 problem documents, or as a page for a person who followed a link."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import NamedTuple

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app import errors
from app.api.response_headers import addressing
from app.dashboard.problem_page import is_followed_link, problem_page
from app.wording.callers import wrong_fields
from app.wording.messages import Message, encodable
from app.wording.schema import Coded

STATUS_OF_ERROR = {
    errors.TooLargeError: 413,
    errors.InputError: 422,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooFewReadingsError: 409,
}
MEDIA_TYPE = "application/problem+json"
MOST_FIELDS = 100
_OF_THE_FRAMEWORK = {
    400: Message("body_unreadable", "There was an error parsing the body"),
    404: Message("no_such_route", "Not Found"),
    405: Message("method_not_allowed", "Method Not Allowed"),
}


class Problem(Coded):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The sentence, in the language of Accept-Language")
    fields: dict[str, str] | None = Field(None, description="Of an invalid request: what is wrong with each, by name")


class Refusal(NamedTuple):
    status: int
    message: Message
    headers: Mapping[str, str] | None = None
    in_full: Message | None = None  # with more of the wrong fields than a sentence can hold

    def document(self) -> JSONResponse:
        fields = wrong_fields(self.in_full or self.message)
        body = Problem(
            **dict(Coded.of(self.message)),
            title=HTTPStatus(self.status).phrase,
            status=self.status,
            detail=encodable(self.message.spoken()),
            fields={encodable(name): encodable(cause) for name, cause in fields.items()} or None,
        )
        return JSONResponse(body.model_dump(exclude_none=True), self.status, self.headers, MEDIA_TYPE)


def problem_response(request: Request, error: Exception) -> Response:
    refusal = _refusal(error)
    with addressing(request.headers):  # an unexpected failure is answered outside the middleware
        if not is_followed_link(request):
            return refusal.document()
        page = problem_page(request, refusal.status, refusal.message)
    page.headers.update(refusal.headers or {})
    return page


def _refusal(error: Exception) -> Refusal:
    if isinstance(error, HTTPException):
        if isinstance(error.detail, Message):
            return Refusal(error.status_code, error.detail, error.headers)
        message = _OF_THE_FRAMEWORK.get(error.status_code) or Message.plain(error.detail)
        return Refusal(error.status_code, message, error.headers)
    if isinstance(error, RequestValidationError):
        in_full = errors.explain_invalid(error.errors(), MOST_FIELDS)
        return Refusal(422, errors.explain_invalid(error.errors()), in_full=in_full)
    if isinstance(error, ClientDisconnect):
        return Refusal(400, Message("request_cut_off", "The request broke off, and nothing of it was stored"))
    if isinstance(error, errors.UnavailableError):  # its message names hosts and files, and may precede the key check
        message = Message("store_unavailable", "The store does not answer; try again shortly")
        return Refusal(503, message, {"Retry-After": "10"})
    for kind, status in STATUS_OF_ERROR.items():
        if isinstance(error, kind):
            return Refusal(status, error.message)
    return Refusal(500, Message("unexpected_failure", "An unexpected failure; the service's log has the cause"))
