"""The mail for each move. Its advice is for the offer as it stands when the mail goes."""

from django.conf import settings
from django.urls import reverse

from orders import mail
from orders.offers.models import Move, Party
from orders.offers.wording import headline
from seller.settings import shop_settings


def cause_of(move: Move, to: str) -> str:
    return f"offer:{move.pk}:{move.at.isoformat()}:{to}"


def send_offer_mail(move_id: int, to: str) -> None:
    move = Move.objects.select_related("offer__buyer", "offer__domain").get(pk=move_id)
    offer, reader, cause = move.offer, Party(to), cause_of(move, to)
    context = {"move": move, "offer": offer, "headline": lambda: headline(move, reader)}
    if reader == Party.SELLER:
        context["page"] = settings.SITE_URL + reverse("admin:offers_offer_change", args=[offer.pk])
        mail.send("mail/staff/offer.txt", context, [shop_settings().email], cause, offer.buyer.email)
    elif offer.buyer.is_active:
        context["pay_url"] = settings.SITE_URL + reverse("buy_agreed", args=[offer.pk])
        context["may_add_tax"] = shop_settings().charges_tax and not shop_settings().prices_include_tax
        mail.send("mail/offer.txt", context, [offer.buyer.email], cause, language=offer.language)
