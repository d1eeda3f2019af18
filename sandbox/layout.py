"""The frame of every sandbox page."""

from datetime import UTC, datetime
from html import escape
from pathlib import Path

from sandbox.http import Response

STYLE = Path(__file__).with_name("style.css").read_text()
LINKS = {
    "/": "Payments",
    "/control/registry": "Registry",
    "/control/marketplaces": "Marketplaces",
    "/mailbox/": "Mailbox",
    "/control/clock": "Clock",
}


def page(title: str, body: str, status: int = 200) -> Response:
    """`body` is markup, already escaped; `title` is text."""
    links = "".join(f'<a href="{address}">{label}</a>' for address, label in LINKS.items())
    return Response.html(
        f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)} · Sandbox</title><link rel="icon" href="data:,"><style>{STYLE}</style></head>
<body><header><p><strong>Simulation</strong> Nothing here is real.</p><nav>{links}</nav></header>
<main><h1>{escape(title)}</h1>{body}</main></body></html>""",
        status,
    )


def moment(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp, UTC):%d %b %H:%M} UTC"
