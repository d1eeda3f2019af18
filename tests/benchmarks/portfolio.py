"""Invented names for sale: mostly words run together, some short, a few international."""

from datetime import date, timedelta
from random import Random

from catalog.names import InvalidName, parse_name

_WORDS = """
    able air alpha amber apex art atlas bay bee best blue bold book box bright cafe care cedar city cloud
    coast code core craft data deep delta desk east echo eco edge farm fast field fire fit flow food forge
    fox fresh gold green grid harbor haven health hill home hub iron jade jet key kind lab lake leaf light
    link loop market media mint moon nest net north nova oak one open park pay peak pixel prime quest quick
    red river rock sea shop sky smart solar star stone studio sun tech true urban vista wave web west wild
    works yard zebra zen
"""
WORDS = _WORDS.split()
INTERNATIONAL = ["café", "münchen", "bücher", "señor", "größe", "smörgås"]
ENDINGS = ["com"] * 22 + ["net", "org", "de", "io"] * 3 + ["co.uk", "ai", "app", "nl", "fr", "xyz"]
CURRENCIES = ["USD"] * 6 + ["EUR"] * 3 + ["GBP"]
COLUMNS = """name, display_name, ending, length, price_minor, currency, description, registrar, expires_on,
    status, status_note, created_at"""


def rows(count):
    """Values for `COLUMNS`. A shorter list is the start of a longer one, and each fifth name has a price."""
    random, seen, today = Random(0), set(), date.today()  # noqa: DTZ011
    while len(seen) < count:
        try:
            name = parse_name(f"{_label(random)}.{random.choice(ENDINGS)}", allow_reserved=False)
        except InvalidName:
            continue  # by chance a public suffix
        if name.ascii in seen:
            continue
        seen.add(name.ascii)
        is_priced = len(seen) % 5 == 0 or random.random() < 0.9
        price = 100 * (50 + int(random.lognormvariate(7, 1)) % 90_000), random.choice(CURRENCIES)
        description = f"A memorable name for a business in {random.choice(WORDS)}." * (random.random() < 0.3)
        expires_on = today + timedelta(random.randrange(30, 700))
        listing = *(price if is_priced else (None, "")), description, "Porkbun", expires_on
        yield *name, *listing, "listed", "", today


def _label(random):
    kind = random.random()
    if kind < 0.08:
        return "".join(random.choices("abcdefghijklmnopqrstuvwxyz", k=random.randint(3, 6)))
    if kind < 0.09:
        return random.choice(INTERNATIONAL) + "".join(random.choices(WORDS, k=2))
    return ("-" if kind < 0.15 else "").join(random.choices(WORDS, k=2 if kind > 0.7 else 3))


def copy_in(session, listings):
    with session.cursor().copy(f"COPY catalog_domain ({COLUMNS}) FROM STDIN") as copy:
        for row in listings:
            copy.write_row(row)
