"""The API's reference page, which needs no internet. The page is open; the schema that it shows needs a key."""

from importlib.resources import files

from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Granair API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="reference"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script>
const place = document.getElementById("reference");
fetch("api/v1/openapi.json").then(async (response) => {
  if (response.ok) SwaggerUIBundle({ spec: await response.json(), domNode: place, validatorUrl: null });
  else place.innerHTML = '<a href="./">Sign in</a>, then open this page again.';
});
</script>
"""
POLICY = "default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'"


def install_docs(app: FastAPI) -> None:
    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(PAGE, headers={"Content-Security-Policy": POLICY})

    app.mount("/docs", StaticFiles(directory=str(files("fastapi_offline") / "static")))
