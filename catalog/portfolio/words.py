"""The words in which files say yes, no, on sale and sold, whether as a heading or in a cell.

Each list runs through English, Spanish, German, French, Italian, Portuguese, Dutch, Polish, Ukrainian and
Russian. All but English is model-translated.
"""

import re
import unicodedata
from functools import lru_cache

_LONGEST = 300
_ACCENTS = re.compile("[\u0300-\u036f\ufe0f]")
_PUNCTUATION = re.compile(r"[^\w$€£¥]|_")


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Without letter case, accents, spaces or punctuation. A figure or a symbol stays as it is."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text[:_LONGEST])).lower().strip()
    return _PUNCTUATION.sub("", text) if any(map(str.isalpha, text)) else text


def spellings(listed: str) -> list[str]:
    return [plain(word) for word in listed.split(",")]


def either(listed: str) -> frozenset[str]:
    return frozenset(spellings(listed))


def _negated(words: frozenset[str]) -> frozenset[str]:
    nots = spellings("not, un, no, no está, nicht, non, pas, não, niet, nie, не")
    return frozenset(no + word for no in nots for word in words)


BLANKS = either(", -, --, \u2013, \u2014, n/a, none, null, 0000-00-00")
YES = either(
    """y, yes, true, t, on, 1, 1.0, +, ✓, ✔, ✅, ☑, sí, s, verdadero, ja, j, wahr, oui, vrai, vero,
    sim, verdadeiro, waar, tak, prawda, так, істина, да, истина"""
)
NO = either(
    """n, no, false, f, off, 0, 0.0, ✗, ✘, ❌, ☐, falso, nein, falsch, non, faux,
    não, nee, onwaar, nie, fałsz, ні, хибність, нет, ложь"""
)
ON_REQUEST = either(
    """on request, price on request, make offer, poa, a consultar, consultar, auf Anfrage, Preis auf Anfrage,
    sur demande, prix sur demande, su richiesta, sob consulta, op aanvraag, na zapytanie,
    за запитом, договірна, по запросу, договорная"""
)
FOR_SALE = either(
    """for sale, on sale, sale, sell, selling, sellable, to sell, available for sale, listed for sale, listed,
    published, publish, public, visible, show, shown, display, in shop, show in shop, show on site,
    en venta, a la venta, se vende, vender, publicado, zu verkaufen, zum Verkauf, verkäuflich, verkaufen,
    gelistet, veröffentlicht, sichtbar, à vendre, en vente, publié, in vendita, pubblicato, visibile,
    à venda, visível, te koop, gepubliceerd, zichtbaar, na sprzedaż, opublikowana, widoczna,
    на продаж, у продажу, в продажу, продається, для продажу, опубліковано, видимий,
    на продажу, в продаже, продается, для продажи, опубликован, опубликовано, видимый"""
)
# A registrar says these too, of any name that it holds.
ACTIVE = either(
    """active, available, enabled, live, online, in stock, activo, activa, disponible, aktiv, verfügbar,
    actif, attivo, disponibile, ativo, disponível, actief, beschikbaar, aktywna, aktywny, dostępna,
    активний, активна, активно, доступний, доступно, в наявності, активный, активен, доступен, в наличии"""
)
OFF_SALE = _negated(FOR_SALE | ACTIVE) | either(
    """hidden, hide, invisible, inactive, inactivo, inactiva, inaktiv, inactif, inativo, indisponible,
    indisponível,
    delisted, disabled, archived, draft, paused, offline, off market, off sale, nfs,
    do not sell, don't sell, do not list, keep, excluded, exclude, withdrawn,
    oculto, oculta, ocultar, borrador, versteckt, ausgeblendet, verborgen, Entwurf, masqué, caché, brouillon,
    hors vente, nascosto, ukryta, ukryty, приховано, прихований, чернетка, знято з продажу,
    скрыт, скрыто, скрытый, черновик, снят с продажи"""
)
SOLD = either(
    """sold, sold elsewhere, sold out, already sold, vendido, vendida, verkauft, vendu, vendue, venduto,
    verkocht, sprzedana, sprzedany, продано, проданий, продан"""
)
UNSOLD = _negated(SOLD)
