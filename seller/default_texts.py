"""The legal texts of a shop whose seller has written none, in the language that is active."""

from django.utils import translation
from django.utils.translation import gettext as _


def terms() -> str:
    paragraphs = [
        _(
            "You buy the registration of the named domain for the price shown, paid once. "
            "Later renewals are yours to pay."
        ),
        _("Where we offer a lease and you choose it, you pay monthly instead, on the terms shown with it."),
        _(
            "We start the hand-over after your payment is confirmed. You need an account at a registrar to "
            "receive the name, and that registrar may charge for the transfer."
        ),
        _("If we cannot hand the name over, we refund you in full. A completed transfer cannot be undone."),
        _("You are responsible for making sure that your use of the name respects the rights of others."),
    ]
    return "\n\n".join(paragraphs)


def lease_terms_in(language: str) -> str:
    """They say what the shop does with a lease, so they go with the seller's own terms too."""
    with translation.override(language):
        paragraphs = [
            _(
                "You pay the first instalment now. Your card is saved, and charged for each later one on its "
                "date. You can pay the rest off at any time."
            ),
            _(
                "The name stays the seller's, who renews it, and is transferred after your last instalment. "
                "Until then you can use it, with nameservers that the seller approves."
            ),
            _(
                "You can end the lease at any time. The seller can end it if an instalment is still unpaid "
                "ten days after we tell you so, or if you misuse the name. You then owe nothing more and do "
                "not get the name, and what you have paid is not refunded."
            ),
        ]
    return "\n\n".join(paragraphs)


def privacy_notice(shop: str, email: str) -> str:
    paragraphs = [
        _("%(shop)s is responsible for the personal data that you give here. You can reach us at %(email)s."),
        _(
            "When you sign in, order or write to us, we store your e-mail address and what you enter in our "
            "forms. We use them to answer you, to complete the sale and to keep our accounts. We also store "
            "your IP address, to prevent abuse and fraud."
        ),
        _(
            "Stripe handles your payment and receives your e-mail address. We never see your full card "
            "number. Registrars receive what they need to hand the name over. The providers of our hosting, "
            "e-mail and sales statistics process data on our behalf."
        ),
        _(
            "Our cookies keep you signed in, protect our forms and remember your language. "
            "We use none for advertising."
        ),
        _(
            "We keep the records of a paid sale for as long as tax and accounting law requires. "
            "We erase other data when you ask, unless an unfinished sale or an open dispute still needs it."
        ),
        _(
            "You can download your data after signing in. Write to us to have it corrected or erased, or to "
            "object to its use. You can also complain to your data protection authority."
        ),
    ]
    return "\n\n".join(paragraphs) % {"shop": shop, "email": email}
