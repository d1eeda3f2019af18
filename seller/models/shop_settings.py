from email.utils import formataddr
from hashlib import sha256
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import translation

from core.money import Money
from seller import colours, countries, default_texts, lease_terms, validators, vat_ids
from seller.models.logo import kept_logo
from seller.percent import PercentField

# The settings that the page and the API offer. A new one needs a field below, and its name here.
SECTIONS = {
    "Your shop": ["name", "headline", "logo", "accent", "lander_look"],
    "Who you are": ["email", "legal_details", "country"],
    "Tax": ["vat_id", "vat_percent", "prices_include_tax"],
    "Languages and time": ["languages", "time_zone"],
    "Offers": ["accept_floor"],
    "Ways to pay": ["bank_transfer", "transfer_currencies", "wire_details", "bank_hold_days", "card_limits"],
    "Lease to own": [
        "max_lease_months",
        "lease_markup_12",
        "lease_markup_24",
        "lease_markup_36",
        "lease_markup_60",
    ],
    "Legal texts": ["terms", "privacy_notice"],
    "Personal data": ["forget_after_days"],
}
SETTINGS = [name for names in SECTIONS.values() for name in names]
BY_LANGUAGE = ("terms", "privacy_notice")


class ShopSettings(models.Model):
    """The one row. Read it with `seller.settings.shop_settings`, and change it with `seller.changing`."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    name = models.CharField(
        "shop name", max_length=100, validators=[validators.one_line], help_text="On every page and mail."
    )
    headline = models.CharField(
        max_length=120,
        blank=True,
        validators=[validators.one_line],
        help_text="The first line of the home page, as you write it. Leave it empty for a translated one.",
    )
    logo = models.CharField(max_length=64, blank=True, validators=[kept_logo])
    accent = models.CharField(
        "accent colour",
        max_length=7,
        default="#1e4d41",
        validators=[validators.colour],
        help_text="For links and buttons. It is made darker or lighter where it would be hard to read.",
    )
    lander_look = models.CharField(
        "look of sale pages",
        max_length=10,
        default="classic",
        choices=[
            ("classic", "Classic: a light page with a price card"),
            ("bold", "Bold: the name, large, on your colour"),
            ("minimal", "Minimal: one quiet column"),
        ],
        help_text="The page that a visitor gets at a name's own address.",
    )
    email = models.EmailField(
        "contact address",
        validators=[validators.sender],
        help_text="Buyers write to it, and news of sales goes to it. Your mail server must let you "
        "send from it.",
    )
    legal_details = models.TextField(
        blank=True,
        validators=[MaxLengthValidator(2000)],
        help_text="Your company or name, postal address and tax number. Buyers see them, also on receipts.",
    )
    country = models.CharField(
        max_length=2,
        blank=True,
        choices=countries.choices,
        help_text="Once it and your legal details are given, each payment for a new order gets an invoice.",
    )
    vat_id = models.CharField(
        "VAT id",
        max_length=30,
        blank=True,
        validators=[validators.one_line],
        help_text="It is printed on invoices.",
    )
    vat_percent = PercentField(
        "tax rate at home, in percent",
        null=True,
        blank=True,
        help_text="Leave it empty to charge no tax. With a rate, buyers give their address before ordering, "
        "and Tax rules shows who pays what.",
    )
    prices_include_tax = models.BooleanField(
        "my prices include tax",
        default=False,
        help_text="Every buyer then pays the listed price, and any tax comes out of it.",
    )
    languages = ArrayField(
        models.CharField(max_length=10, validators=[validators.language]),
        help_text="Buyers get their browser's language if it is one of these, and can switch between them.",
    )
    time_zone = models.CharField(
        max_length=64,
        default="UTC",
        validators=[validators.time_zone],
        help_text="Times in the admin, on pages and in mail are given in this zone.",
    )
    accept_floor = models.BooleanField(
        "accept offers at the floor",
        default=False,
        help_text="The shop itself accepts any new offer at or above a name's floor. The name stays on sale "
        "until the buyer orders it. Check your floors first, above all imported ones.",
    )
    bank_transfer = models.BooleanField(
        "bank transfers through Stripe",
        default=False,
        help_text="Stripe gives each order an account to pay into, and confirms the money. First switch on "
        "bank transfers under Payment methods in Stripe's dashboard.",
    )
    transfer_currencies = models.CharField(
        "currencies of bank transfers",
        max_length=30,
        default="EUR, USD",
        validators=[validators.transfer_currencies],
        help_text="Those that your Stripe account takes by transfer. GBP, JPY and MXN need an "
        "account in that country.",
    )
    bank_hold_days = models.PositiveSmallIntegerField(
        "days to wait for a bank",
        default=7,
        validators=[MinValueValidator(2), MaxValueValidator(30)],
        help_text="For how long an unpaid order by transfer or wire holds its name.",
    )
    card_limits = models.CharField(
        "highest price by card",
        max_length=300,
        blank=True,
        validators=[validators.limits],
        help_text="Like EUR=5000, USD=5000. A dearer name can be paid only by transfer or wire. A currency "
        "that you leave out has no limit.",
    )
    wire_details = models.TextField(
        "bank details for wires",
        blank=True,
        validators=[MaxLengthValidator(2000)],
        help_text="The account holder on the first line, then the IBAN or account number and the bank. "
        "Leave it empty to take no wires. "
        "An order keeps the details that it showed.",
    )
    max_lease_months = models.PositiveSmallIntegerField(
        "longest lease, in months",
        default=0,
        validators=[lease_terms.longest_term],
        help_text="Buyers may pay monthly by card, and get the name after the last instalment. Up to 60, or "
        "0 for no leases. A name can have its own figure, which goes before this one.",
    )
    lease_markup_12 = lease_terms.markup_field("2 to 12", 0)
    lease_markup_24 = lease_terms.markup_field("13 to 24", 10)
    lease_markup_36 = lease_terms.markup_field("25 to 36", 20)
    lease_markup_60 = lease_terms.markup_field("37 to 60", 30)
    terms = models.JSONField(
        "terms of sale",
        default=dict,
        blank=True,
        validators=[validators.text_by_language],
        help_text="Once you give one text, buyers in the other languages get yours too, never the built-in "
        "terms. An order keeps the terms that its buyer accepted.",
    )
    privacy_notice = models.JSONField(
        default=dict,
        blank=True,
        validators=[validators.text_by_language],
        help_text="Once you give one text, buyers in the other languages get yours too, never the built-in "
        "notice.",
    )
    forget_after_days = models.PositiveSmallIntegerField(
        "days to keep unpaid orders' and enquiries' details",
        null=True,
        blank=True,
        validators=[MinValueValidator(30), MaxValueValidator(3650)],
        help_text="After that, their personal details are erased for good. Leave it empty to keep them.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "settings"
        default_permissions = ()  # They are the owners' alone.
        constraints = (models.CheckConstraint(condition=models.Q(id=1), name="one_row_of_settings"),)

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.vat_percent is not None and not self.country:
            raise ValidationError({"country": "Give your country, or leave the tax rate empty."})
        if self.country in countries.EU and (self.vat_id or self.vat_percent is not None):
            if not (vat_id := vat_ids.well_formed(self.vat_id, self.country)):
                country = countries.name_of(self.country)
                raise ValidationError({"vat_id": f"Give a valid VAT id of your country, {country}."})
            self.vat_id = vat_id

    @property
    def charges_tax(self) -> bool:
        return self.vat_percent is not None

    @property
    def issues_invoices(self) -> bool:
        return bool(self.country and self.legal_details.strip())

    @property
    def sender(self) -> str:
        return formataddr((self.name, self.email))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def logo_url(self) -> str:
        """The path of a PNG, or nothing if the seller has uploaded none."""
        return reverse("logo", args=[self.logo]) if self.logo else ""

    @property
    def theme_url(self) -> str:
        """It changes with the stylesheet, so browsers can keep that for good."""
        return f"{reverse('theme')}?{sha256(colours.stylesheet(self.accent).encode()).hexdigest()[:12]}"

    @property
    def terms_version(self) -> str:
        """It changes with the terms in any language, and not with the reader's."""
        return sha256(repr(sorted(self.terms.items())).encode()).hexdigest()[:12]

    @property
    def takes_banks(self) -> bool:
        return self.bank_transfer or bool(self.wire_details.strip())

    def takes_transfer_in(self, currency: str) -> bool:
        return self.bank_transfer and currency in self.transfer_currencies.upper()

    def takes_card_for(self, price: Money) -> bool:
        limit = validators.parse_limits(self.card_limits).get(price.currency)
        return limit is None or price.decimal <= limit

    def terms_in(self, language: str) -> str:
        with translation.override(self.language_of_terms(language)):
            return self.terms.get(translation.get_language()) or default_texts.terms()

    def privacy_notice_in(self, language: str) -> str:
        with translation.override(self.language_of_privacy_notice(language)):
            own = self.privacy_notice.get(translation.get_language())
            return own or default_texts.privacy_notice(self.name, self.email)

    def language_of_terms(self, wanted: str) -> str:
        return self.nearest_language(wanted, self.terms)

    def language_of_privacy_notice(self, wanted: str) -> str:
        return self.nearest_language(wanted, self.privacy_notice)

    def nearest_language(self, wanted: str, own_texts: dict[str, str]) -> str:
        """The seller's own text in another language goes before a built-in one that says something else."""
        choices = [wanted, settings.LANGUAGE_CODE, *self.languages, *own_texts]
        return next((language for language in choices if language in own_texts), wanted)
