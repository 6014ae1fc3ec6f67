"""What a person sees who follows a link into the API, such as a report's, and is refused."""

from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse

from app.dashboard.rendering import inline_source, security_headers, templates
from app.language import Language, current_language, speaking
from app.wording.messages import Message, encodable

API = "/api/v1/"
STYLE = "body { max-width: 32em; margin: 15vh auto; padding: 0 24px; font: 17px/1.5 sans-serif; }"
HEADERS = security_headers(f"style-src {inline_source(STYLE)}", "img-src data:")
LANGUAGES: dict[str | None, Language] = {"zh": "zh", "en": "en"}


def is_followed_link(request: Request) -> bool:
    """Programs ask for text/html too, but only browsers for XHTML. Sec-Fetch-Mode is not sent over plain http."""
    by_browser = "application/xhtml+xml" in request.headers.get("accept", "") and "authorization" not in request.headers
    return by_browser and request.method == "GET" and API in request.scope["path"]


def problem_page(request: Request, status: int, message: Message) -> HTMLResponse:
    """Its link is relative, since a proxy may put the service under a prefix. Signing in leads back here."""
    path, query = request.scope["path"].partition(API)[2], request.scope["query_string"].decode("latin-1")
    home = "../" * (path.count("/") + 2)
    back = quote(f"{quote(path)}?{query}", safe="")
    language = LANGUAGES.get(request.query_params.get("language"), current_language())
    with speaking(language):
        page = templates.get_template("problem.html").render(
            status=status, detail=encodable(message.spoken()), home=home, back=back, language=language, style=STYLE
        )
    return HTMLResponse(page, status, HEADERS)
