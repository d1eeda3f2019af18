"""The page that moves the demo's clock, for the shop and the sandbox together."""

from datetime import UTC, datetime, timedelta

from sandbox.clock import SharedClock
from sandbox.http import Request, Response, Route
from sandbox.layout import page

TITLE = "Clock"
SKIPS = {"a day": timedelta(days=1), "ten days": timedelta(days=10), "a month": timedelta(days=31)}


class ClockPage:
    def __init__(self, clock: SharedClock | None) -> None:
        self._clock = clock
        self.routes: list[Route] = [
            ("GET", "/control/clock", self._show),
            ("POST", "/control/clock", self._skip),
        ]

    def _show(self, request: Request) -> Response:
        if self._clock is None:
            return page(TITLE, '<p class="card">Only the demo has a clock that can be moved.</p>')
        buttons = "".join(f'<button name="by" value="{by}">Move on by {by}</button>' for by in SKIPS)
        return page(
            TITLE,
            f"""<div class="card"><h2>{datetime.now(UTC):%d %B %Y, %H:%M} UTC</h2>
<p class="muted">The shop keeps this time too, and catches up within seconds: it charges the instalments that
are due, sends reminders and ends reservations. Days ahead of the real date: {self._clock.offset.days}.
The clock never goes back.</p>
<form method="post" class="actions">{buttons}</form></div>""",
        )

    def _skip(self, request: Request) -> Response:
        if self._clock and (duration := SKIPS.get(request.form.get("by", ""))):
            self._clock.skip(duration)
        return Response.redirect("/control/clock")
