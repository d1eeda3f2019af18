from orders.offers.models import LIVE, Move, Offer
from orders.offers.settling import settle_soon
from orders.privacy.declaring import PersonalData, Rows, blank, by_account


def _erase_offers(offers: Rows) -> int:
    """The amounts stay, and name nobody. A job withdraws what is live, which frees a reserved name."""
    settle_soon(offers.filter(status__in=LIVE))
    return blank("mailbox", "buyer_name", "company", "phone")(offers)


PERSONAL_DATA = (
    PersonalData(
        "messages about offers",
        Move,
        by_account("offer__buyer"),
        blank("message"),
        download=("offer__domain__name", "at", "by", "kind", "amount_minor", "offer__currency", "message"),
        expires_from="offer__expires_at",
    ),
    PersonalData(
        "offers",
        Offer,
        by_account("buyer"),
        _erase_offers,
        download=(
            "domain__name",
            "created_at",
            "status",
            "amount_minor",
            "currency",
            "buyer_name",
            "company",
            "phone",
            "language",
        ),
        expires_from="expires_at",
    ),
)
