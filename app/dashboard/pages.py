"""The dashboard's one page and its files. These hold no data, so they need no key."""

import gzip
import json
import re
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, get_args

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from app.dashboard.rendering import inline_source, security_headers, templates
from app.grain.facts import WarehouseFacts
from app.grain.log import ENTRY
from app.language import Language, catalogue
from app.locale.labels import LABELS
from app.wording.form_labels import FORM_LABELS
from app.wording.messages import Message

PLOTLY = "plotly.min.js"
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".json": "application/json", ".svg": "image/svg+xml"}
HEADERS = security_headers(
    "script-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data: blob:",
    f"style-src 'self' {inline_source('')}",  # plotly.js fills an empty style element through the CSS object model
)

router = APIRouter(include_in_schema=False)


@router.get("/")
def get_page(request: Request) -> HTMLResponse:
    modules = [name for name in _own_files() if name.endswith(".js")]
    page = templates.get_template("page.html").render(
        assets=f"assets/{_version()}",
        modules=modules,
        unwanted_styles=_map_style_ids(),
        language=request.app.state.depot.settings.language,
    )
    return HTMLResponse(page, headers=HEADERS)


@router.get("/assets/{version}/{name:path}")
async def get_asset(request: Request, version: str, name: str) -> Response:
    """The version changes with any file, so browsers keep each for good."""
    if version != _version() or (name != PLOTLY and name not in _own_files()):
        raise HTTPException(404, Message("no_such_asset", "There is no such file; load the page again"))
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    media_type = MEDIA_TYPES[Path(name).suffix]
    read: Callable[[str], bytes] = _content
    if "gzip" in request.headers.get("accept-encoding", ""):
        read, headers["Content-Encoding"] = _compressed, "gzip"
    content = await run_in_threadpool(read, name) if name == PLOTLY else read(name)  # the others are small
    return Response(content, headers=headers, media_type=media_type)


@cache
def _own_files() -> dict[str, bytes]:
    folder = Path(__file__).parent / "static"
    paths = sorted(folder.rglob("*"))
    shared = {"labels": LABELS | FORM_LABELS, "limits": _number_limits()}
    words = {f"words.{code}.json": {"texts": catalogue(code), **shared} for code in get_args(Language)}
    return {
        **{path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.suffix in MEDIA_TYPES},
        **{name: json.dumps(content, ensure_ascii=False).encode() for name, content in words.items()},
    }


def _number_limits() -> dict[str, dict[str, Any]]:
    """By the name of a fact or of a log entry's field, so that a form can mark every wrong one before it is sent."""
    models = [WarehouseFacts.model_json_schema(), *ENTRY.json_schema()["$defs"].values()]
    return {
        name: kind
        for model in models
        for name, schema in model["properties"].items()
        for kind in schema.get("anyOf", [schema])
        if kind.get("type") in ("number", "integer")
    }


@cache
def _version() -> str:
    return sha256(b"".join([distribution("plotly").version.encode(), *_own_files().values()])).hexdigest()[:12]


@cache
def _map_style_ids() -> list[str]:
    """plotly.js adds an inline style sheet for maps, against the policy, unless the page has an element of its id."""
    return [found.decode() for found in re.findall(rb'getElementById\("([0-9a-f]{64})"\)', _content(PLOTLY))]


def _content(name: str) -> bytes:
    if name == PLOTLY:
        return Path(str(distribution("plotly").locate_file(f"plotly/package_data/{PLOTLY}"))).read_bytes()
    return _own_files()[name]


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_content(name), 5)
