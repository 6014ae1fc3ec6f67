"""Templates, and the policy that keeps a page from loading or running anything else."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app.language import translate

TEMPLATE_FOLDER = Path(__file__).parent / "templates"

templates = Environment(
    loader=FileSystemLoader(TEMPLATE_FOLDER), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
templates.globals["translate"] = translate


def inline_source(text: str) -> str:
    """Permits one inline script or style sheet."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def security_headers(*permits: str) -> dict[str, str]:
    denials = ("default-src 'none'", "base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'")
    return {"Content-Security-Policy": "; ".join((*denials, *permits)), "Referrer-Policy": "no-referrer"}
