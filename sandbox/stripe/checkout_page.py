"""The page on which a buyer pretends to pay."""

from html import escape

from sandbox.http import Json, Request, Response, Route
from sandbox.layout import moment, page
from sandbox.stripe import Stripe
from sandbox.stripe.amounts import display
from sandbox.stripe.mishaps import MISHAPS, Mishap

TITLE = "Simulated checkout"
SETUP_MISHAPS = ("nothing", "declined", "duplicate_webhooks", "lost_webhooks")


class CheckoutPage:
    def __init__(self, stripe: Stripe) -> None:
        self._stripe = stripe
        self.routes: list[Route] = [
            ("GET", "/checkout/{id}", self._show),
            ("POST", "/checkout/{id}", self._pay),
        ]

    def _show(self, request: Request, id: str) -> Response:
        session = self._stripe.sessions.get(id)
        if not session:
            return page(TITLE, '<p class="card">There is no such checkout.</p>', 404)
        if session["status"] != "open":
            news = "has expired" if session["status"] == "expired" else "is already complete"
            return page(
                TITLE, f'<div class="card"><p>This checkout {news}.</p>{_way_back(session)}</div>', 410
            )
        choices = "".join(
            f'<label><input type="radio" name="mishap" value="{name}"{" checked" * (name == "nothing")}>'
            f"<span>{mishap.label}<small>{mishap.explanation}</small></span></label>"
            for name, mishap in _mishaps(session).items()
        )
        error = self._stripe.payment_intents.get(session["payment_intent"], {}).get("last_payment_error")
        if setup := self._stripe.setup_intents.get(session.get("setup_intent", "")):
            error = setup["last_setup_error"]
        amount = "" if setup else display(session["amount_total"], session["currency"])
        texts = "".join(f"<p>{escape(text['message'])}</p>" for text in session["custom_text"].values())
        declined = f'<p role="alert"><strong>{escape(error["message"])}</strong></p>' if error else ""
        return page(
            TITLE,
            f"""<form class="checkout" method="post"><section class="card">
<h2>{escape(self._stripe.product_name(id))}</h2>
<p class="amount">{escape(amount)}</p>
<p>{escape(session["customer_email"] or "")}</p>
<p class="muted">This page stands in for Stripe Checkout. It asks for no card and charges nothing.
It is open until {moment(session["expires_at"])}.</p>
{texts}{declined}<button class="pay">{"Save the card" if setup else "Pay"}</button>
{_way_back(session)}</section>
<div class="card"><fieldset><legend>What goes wrong?</legend>
<p class="muted">Pick a mishap before paying, and watch how the shop copes.</p>
<div class="choices">{choices}</div></fieldset></div></form>""",
        )

    def _pay(self, request: Request, id: str) -> Response:
        session = self._stripe.sessions.get(id)
        if not session or session["status"] != "open":
            return self._show(request, id)
        mishaps = _mishaps(session)
        if not (mishap := mishaps.get(request.form.get("mishap", "nothing"))):
            return page(TITLE, f'<p class="card">The mishap must be one of: {", ".join(mishaps)}.</p>', 400)
        mishap.play(self._stripe, id)
        if session["status"] == "open":
            return Response.redirect(session["url"])
        return Response.redirect((session["success_url"] or "/").replace("{CHECKOUT_SESSION_ID}", id))


def _mishaps(session: Json) -> dict[str, Mishap]:
    return {name: MISHAPS[name] for name in SETUP_MISHAPS} if session["mode"] == "setup" else MISHAPS


def _way_back(session: Json) -> str:
    address = session["cancel_url"]
    return f'<p><a href="{escape(address)}">Back to the shop</a></p>' if address else ""
