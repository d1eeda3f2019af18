"""What a column's heading says that it holds. The languages are those of `words`, and model-translated."""

import re
import unicodedata

from babel.numbers import is_currency as is_iso_code

from catalog.portfolio import words
from catalog.portfolio.words import either, plain, spellings
from catalog.prices import is_currency

IGNORE = "ignore"
FIELDS = {
    "domain": "Domain name",
    "price": "Price",
    "currency": "Currency",
    "status": "Status",
    "for_sale": "For sale: yes or no",
    "active": "Active: yes or no",
    "hidden": "Not for sale: yes or no",
    "sold": "Sold: yes or no",
    "description": "Description",
    "categories": "Categories",
    "featured": "Featured: yes or no",
    "min_offer": "Minimum offer",
    "floor": "Floor price",
    "max_lease_months": "Longest lease, in months",
    "cost": "Cost",
    "cost_currency": "Currency of the cost",
    "bought_on": "Purchase date",
    "sale_price": "Sold for",
    "commission": "Commission on the sale",
    "sale_currency": "Currency of the sale",
    "venue": "Where it was sold",
    "sale_date": "Date of the sale",
    "expires_on": "Expiry date",
    "transfer_locked_until": "End of the transfer lock",
    "registrar": "Registrar",
    "account": "Registrar account",
    "status_note": "Status note",
    "status_reason": "Status reason",
    "buy_now": "Price is Buy Now: yes or no",
    "punycode": "The name's other spelling",
    IGNORE: "Not read",
}

SALE_DATES = either("sold date, date sold, sold on, sold at")
# Every such column is read, since any one of them can take a name off sale.
SALE_HEADINGS = {
    "status": either(
        """status, domain status, domain status at nc, sale status, sales status, listing status,
        availability, visibility, estado, estatus, estado del dominio, disponibilidad, Domainstatus,
        Verfügbarkeit, statut, état, disponibilité, stato, situação, статус, статус домену, стан,
        статус домена, состояние"""
    ),
    "for_sale": words.FOR_SALE | either("on the market, on market, sell, to sell, offered"),
    "active": words.ACTIVE,
    "hidden": words.OFF_SALE | SALE_DATES | either("reserved, do not sell"),
    "sold": words.SOLD,
}
EXTRA_HEADINGS = {
    "min_offer": spellings(
        """min offer, minimum offer, starting offer, minimum bid, min bid, minimum price, min price,
        oferta mínima, precio mínimo, Mindestgebot, Mindestpreis, offre minimum, offre minimale,
        offerta minima, minimumbod, oferta minimalna, мінімальна пропозиція, мінімальна ціна,
        минимальное предложение, минимальная цена"""
    ),
    "floor": spellings(
        """floor, floor price, reserve price, precio de reserva, Preisuntergrenze, prix plancher,
        prix de réserve, prezzo di riserva, bodemprijs, резервна ціна, резервная цена"""
    ),
    # Not a marketplace's column, which allows leases there and not here.
    "max_lease_months": spellings("max lease months, longest lease"),
    "featured": spellings(
        "featured, destacado, hervorgehoben, en vedette, in evidenza, destaque, uitgelicht, wyróżniona"
    ),
    # Every one of these is read, since marketplaces give a name's categories a column each.
    "categories": spellings(
        """categories, category, top category, second-level category, master category, subcategory,
        category 1, category 2, category 3, categoría, categorías, Kategorie, Kategorien, catégorie,
        kategoria, категорія, категорії, категория, категории"""
    ),
    "cost": spellings(
        """purchase price, acquisition cost, acquisition price, purchase cost, price paid, bought for,
        cost price, cost basis, cost, precio de compra, coste, costo, Einkaufspreis, Anschaffungskosten,
        prix d'achat, prezzo di acquisto, preço de compra, aankoopprijs, cena zakupu, ціна купівлі,
        ціна покупки, собівартість, цена покупки, себестоимость"""
    ),
    "cost_currency": spellings("cost currency, purchase currency"),
    "bought_on": spellings(
        """bought on, purchase date, date purchased, purchased on, acquisition date, date acquired,
        acquired on, fecha de compra, Kaufdatum, date d'achat, data di acquisto, data de compra, aankoopdatum,
        data zakupu, дата купівлі, дата покупки"""
    ),
    "sale_price": spellings("sold price, sold for, sale price"),
    "commission": spellings("commission, comisión, Provision, commissione, prowizja, комісія, комиссия"),
    "sale_currency": spellings("sale currency"),
    "venue": spellings("venue, sales venue, sold via, sold through"),
    "sale_date": spellings(
        "sale date, date of sale, fecha de venta, Verkaufsdatum, дата продажу, дата продажи"
    ),
}
# Of these only the best is read, and the best comes first. A column that is named nowhere is not read unless
# the seller asks, which is what keeps out valuations, auth codes and personal data.
HEADINGS = {
    **EXTRA_HEADINGS,
    "domain": spellings(
        """domain, domain name, domains, domain names, dominio, dominios, nombre de dominio,
        nombre del dominio, Domäne, Domainnamen, domaine, domaines, nom de domaine, nom du domaine,
        nome a dominio, nome dominio, nome de domínio, nome do domínio, domein, domeinnaam, domena, domeny,
        nazwa domeny, домен, домени, доменне ім'я, назва домену, домены, доменное имя, имя домена,
        name, nombre, nom, nome, naam, nazwa, назва, ім'я, название, имя"""
    ),
    "punycode": spellings("domain name ace, punycode, international domain name"),
    "price": spellings(
        """buy now price, buy it now price, bin price, buy now, bin, asking price, price, list price,
        listing price, selling price, precio de venta, precio, Sofortkaufpreis, Festpreis, Verkaufspreis,
        Preis, prix de vente, prix, prezzo di vendita, prezzo, preço de venda, preço, verkoopprijs,
        vraagprijs, prijs, cena sprzedaży, cena, ціна продажу, ціна, цена продажи, цена"""
    ),
    "buy_now": spellings("price option, show buy now option, Preisoption"),
    "currency": spellings(
        """currency, currency code, moneda, divisa, Währung, Waehrung, devise, monnaie, valuta, moeda, waluta,
        валюта"""
    ),
    "status_note": spellings("status note"),
    "status_reason": spellings("status reason"),
    "description": spellings(
        """description, descripción, Beschreibung, descrizione, descrição, beschrijving, omschrijving, opis,
        опис, описание"""
    ),
    "account": spellings("account, registrar account"),
    "registrar": spellings(
        """registrar, registrador, bureau d'enregistrement, registraire, rejestrator, реєстратор,
        регистратор"""
    ),
    "expires_on": spellings(
        """expires on, expiration date, domain expiration date, expiry date, expires, expiration, expiry,
        expires at, expire date, fecha de caducidad, fecha de vencimiento, fecha de expiración, caducidad,
        vencimiento, expiración, caduca, vence, expira, Ablaufdatum, Ablauf, läuft ab, gültig bis,
        date d'expiration, expire le, échéance, data di scadenza, scadenza, data de expiração,
        data de vencimento, vencimento, validade, vervaldatum, verloopdatum, data wygaśnięcia, ważna do,
        дата закінчення, термін дії, діє до, закінчується, дата окончания, дата истечения, срок действия,
        действует до, оплачен до, истекает"""
    ),
    "transfer_locked_until": spellings("transfer locked until"),
}
_WORD = re.compile(r"[^\W_]+\$?|[$€£¥₹₩₴₽₺]")
_FILLERS = {"required", "is", "in", "en", "em", "w", "в", "у"}
_HINT = re.compile(r"\(?\b(?:y|yes|true|1|s[ií]?|ja?|oui|так|да) ?/ ?\w+\)?\W*$", re.IGNORECASE)
_OTHER_MONEY = re.compile(r"[₴₽₺]|грн|грив\w*|руб\w*|р|дол\w*|d[oó]ll?ar\w*|pounds?|pesos?|yuan|rmb|btc")
_SECRET = re.compile(r"auth(?:ori[sz]ation)?(?:code|info|key)|^auth$|^epp(?!status)|transfercode|passwor[dt]")


def spelling(heading: str) -> str:
    """What to look up: "Price in USD" is "price", and "Is for sale (Y/N)" is "forsale"."""
    written = [word.lower() for word in _words(_HINT.sub("", heading))]
    bare = [word for word in written if not is_currency(word)]
    whole = plain("".join(bare))
    if any(whole in known for known in SALE_HEADINGS.values()):
        return whole
    return plain("".join(word for word in bare if word not in _FILLERS))


def currency_in(heading: str) -> str:
    """One that the shop does not support counts too, or its prices would pass for the default's."""
    for word in _words(heading):
        if is_currency(word) or is_iso_code(word) or _OTHER_MONEY.fullmatch(word.lower()):
            return word.upper()
    return ""


def is_secret(heading: str) -> bool:
    return bool(_SECRET.search(plain(heading)))


def _words(heading: str) -> list[str]:
    return _WORD.findall(re.sub(r"^is(?=[A-Z])", "", unicodedata.normalize("NFKC", heading)))
