"""The page on which a visitor sees what is on sale elsewhere, and buys it there."""

from html import escape

from sandbox.http import Request, Response
from sandbox.layout import page
from sandbox.marketplaces.world import KEYS, World

PATH = "/control/marketplaces"
LABELS = {"afternic": "Afternic", "sedo": "Sedo", "sellerhub": "SellerHub"}
SHOWN = 50


def show(world: World, request: Request) -> Response:
    rows = "".join(_row(world, key, name) for key in KEYS for name in sorted(world[key])[:SHOWN])
    head = "<tr><th>Name</th><th>Marketplace</th><th>Price</th><th>Now</th></tr>"
    intro = "<p>A name that is paid for in the shop comes off sale here, and the other way round.</p>"
    return page(
        "Marketplaces", intro + (f"<table>{head}{rows}</table>" if rows else "<p>Nothing is listed.</p>")
    )


def sell(world: World, request: Request) -> Response:
    key = request.form.get("marketplace", "")
    if key not in KEYS or not world.sell(key, request.form.get("name", "")):
        return page("Marketplaces", "<p>That name is not on sale there.</p>", 409)
    return Response.redirect(PATH)


def _row(world: World, key: str, name: str) -> str:
    listed = world[key][name]
    button = f"""<form method="post" action="{PATH}"><input type="hidden" name="marketplace" value="{key}">
        <button name="name" value="{escape(name)}">Buy it there</button></form>"""
    now = "Sold" if listed.sold else button if listed.for_sale else "Not for sale"
    price = f"{listed.price // 100:,} {listed.currency}"
    return f"<tr><td>{escape(name)}</td><td>{LABELS[key]}</td><td>{price}</td><td>{now}</td></tr>"
