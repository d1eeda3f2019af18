"""The page on which a visitor plays the buyer's registrar, and makes things go wrong.

`POST /control/registry/ACTION` takes a form, or JSON: one object or a list of them.
"""

import re
from collections.abc import Callable
from datetime import date
from html import escape
from urllib.parse import urlencode

from sandbox.http import Request, Response
from sandbox.layout import page
from sandbox.registrars.records import REGISTRARS, Name
from sandbox.registrars.world import RegistryRefusal, World

PATH = "/control/registry"
SHOWN = 50
# What a shop in test mode gives the buyer in place of a code that staff supplied.
DUMMY_CODE = re.compile(r"TEST-[0-9a-f]{12}")

Fields = dict[str, str]


def _register(world: World, fields: Fields) -> None:
    days = ("registered_on", "expires_on", "transfer_locked_until")
    world.register(
        fields["name"],
        fields.get("registrar") or "namecom",
        fields.get("account") or "seller",
        **{day: date.fromisoformat(fields[day]) for day in days if fields.get(day)},
    )


def _transfer(world: World, fields: Fields) -> None:
    pending, rehearsed = bool(fields.get("pending")), bool(DUMMY_CODE.fullmatch(fields["code"]))
    world.transfer(fields["name"], fields["code"], fields["registrar"], pending=pending, rehearsed=rehearsed)


# Each action's button, what it does, and what the page says afterwards.
ACTIONS: dict[str, tuple[str, Callable[[World, Fields], object], str]] = {
    "register": ("Register", _register, "Registered."),
    "transfer": ("Transfer it", _transfer, "The registry accepted the transfer."),
    "finish": ("Finish transfer", lambda w, f: w.finish_transfer(f["name"]), "The name has moved."),
    "accept-push": (
        "Accept push",
        lambda w, f: w.accept_push(f["name"]),
        "The name is in the buyer's account.",
    ),
    "unlock": ("Unlock by hand", lambda w, f: w.set_locked(f["name"], False), "Unlocked."),
    "change-code": (
        "Change the code",
        lambda w, f: w.change_code(f["name"]),
        "The old code no longer works.",
    ),
    "lose": ("Sell elsewhere", lambda w, f: w.lose(f["name"]), "Another marketplace has moved the name."),
    "drop": ("Let it drop", lambda w, f: w.drop(f["name"]), "It dropped, and a stranger registered it."),
    "stale": (
        "Serve stale reads",
        lambda w, f: w.serve_stale(f["name"]),
        "The next three reads will be stale.",
    ),
    "rdap-404": ("RDAP answers 404", lambda w, f: w.fail_rdap(f["name"], 404), "RDAP now answers 404."),
    "rdap-429": ("RDAP answers 429", lambda w, f: w.fail_rdap(f["name"], 429), "RDAP now answers 429."),
    "revoke": (
        "Revoke its account's key",
        lambda w, f: w.revoke(w[f["name"]].registrar, w[f["name"]].account),
        "The key is revoked.",
    ),
    "throttle": (
        "Its registrar answers 429",
        lambda w, f: w.throttle(w[f["name"]].registrar),
        "The registrar answers 429 for a minute.",
    ),
    "mend": ("Mend keys, reads and RDAP", lambda w, _: w.mend(), "Keys, reads and RDAP work again."),
}
MISHAPS = ("change-code", "lose", "drop", "stale", "rdap-404", "rdap-429", "revoke", "throttle")


def act(world: World, request: Request, action: str) -> Response:
    is_json = request.headers.get_content_type() == "application/json"
    body = request.json() if is_json else request.form
    try:
        _, perform, done = ACTIONS[action]
        for given in body if isinstance(body, list) else [body]:
            fields = {key: str(value).strip() for key, value in given.items() if value}
            perform(world, fields | ({"name": fields["name"].lower()} if "name" in fields else {}))
    except (RegistryRefusal, KeyError, ValueError, AttributeError) as error:
        why = str(error) if isinstance(error, RegistryRefusal) else f"Missing or not understood: {error}"
        return Response.json({"error": why}, 400) if is_json else _page(world, "", _notice("bad", why), 400)
    if is_json:
        return Response.json({"message": done})
    return Response.redirect(f"{PATH}?{urlencode({'done': action, 'q': body.get('name', '')})}")


def show(world: World, request: Request) -> Response:
    done = ACTIONS.get(request.query.get("done", ""))
    return _page(world, request.query.get("q", ""), _notice("good", done[2]) if done else "")


def _notice(kind: str, text: str) -> str:
    word = "Done" if kind == "good" else "Refused"
    return f'<p class="card" role="status"><span class="badge {kind}">{word}</span> {escape(text)}</p>'


def _button(action: str) -> str:
    return f'<button formaction="{PATH}/{action}">{ACTIONS[action][0]}</button>'


def _company(key: str) -> str:
    return "DNSimple" if key == "dnsimple" else REGISTRARS.get(key, ("", key))[1]


def _row(world: World, record: Name) -> str:
    books = world.state.books.get(record.name)
    waiting = ["accept-push"] * bool(record.pending_push) + ["finish"] * bool(record.pending_transfer)
    buttons = "".join(map(_button, waiting + ["unlock"] * record.locked))
    calls = (
        f"Unlocks {books.unlocks}, code reads {books.code_reads}, pushes {len(books.pushes)}" if books else ""
    )
    return f"""<form method="post" class="actions part">
<input type="hidden" name="name" value="{escape(record.name)}">
<p style="flex:1 1 16rem"><strong>{escape(record.name)}</strong>
<span class="badge">{"Locked" if record.locked else "Unlocked"}</span><br>
<span class="muted">Held by {escape(record.account)} at {escape(_company(record.registrar))}<br>
Code <code>{escape(record.code)}</code><br>{calls}</span></p>{buttons}</form>"""


def _page(world: World, query: str, notice: str, status: int = 200) -> Response:
    found = [record for name, record in world.state.names.items() if query.strip().lower() in name]
    found.sort(key=lambda each: (not (each.pending_push or each.pending_transfer), each.locked, each.name))
    options = "".join(f'<option value="{key}">{_company(key)}</option>' for key in REGISTRARS)
    name = f'<p><label>Name <input name="name" value="{escape(query)}" required></label></p>'
    body = f"""{notice}
<form method="post" class="card"><h2>Play the buyer's registrar</h2>
<p class="muted">Enter the code from the order page, and choose the registrar that you named there.
The dummy code of a hand-over by hand works too, as if the seller had unlocked the name.</p>
{name}<p><label>Transfer code <input name="code" required autocomplete="off"></label></p>
<p><label>Move it to <select name="registrar" required><option value="">Choose…</option>
{options}</select></label></p>
<p><label><input type="checkbox" name="pending"> Leave the transfer pending</label></p>
{_button("transfer")}</form>
<section class="card"><h2>Names</h2>
<form class="actions"><label>Find <input name="q" value="{escape(query)}"></label>
<button>Search</button></form>
<p class="muted">Showing {min(len(found), SHOWN)} of {len(found)}, pending and unlocked names first.</p>
{"".join(_row(world, record) for record in found[:SHOWN])}</section>
<section class="card"><h2>Make something go wrong</h2>
<form method="post">{name}<p class="actions">{"".join(map(_button, MISHAPS))}</p></form>
<form method="post">{_button("mend")}</form></section>
<form method="post" class="card"><h2>Register a name for the seller</h2>
{name}<p><label>Registrar <select name="registrar">{options}</select></label></p>
{_button("register")}</form>"""
    return page("Registry", body, status)
