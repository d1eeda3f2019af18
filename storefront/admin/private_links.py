import secrets
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.admin.fields import CURRENCY_CHOICES
from catalog.models import Domain
from catalog.names import InvalidName, parse_name
from catalog.paging import BoundedAdmin
from catalog.prices import PriceError, parse_price
from orders.errors import Refusal
from orders.models import Order, PrivateLink
from orders.sealing import buy_now_price
from storefront.listings import listing_of
from storefront.views.orders import buyer_of


class PrivateLinkForm(forms.ModelForm[PrivateLink]):
    name = forms.CharField(label=_("Name"), help_text=_("It may be unlisted or have no price."))
    agreed_price = forms.CharField(label=_("Price"), help_text=_("Like 2400 or 2400.50."))
    currency = forms.ChoiceField(label=_("Currency"), choices=CURRENCY_CHOICES)
    days = forms.IntegerField(label=_("Days until it expires"), initial=7, min_value=1, max_value=365)
    # The address follows from the form, so reloading the page that shows it makes no second link.
    nonce = forms.CharField(widget=forms.HiddenInput, initial=secrets.token_urlsafe, required=False)

    class Meta:
        model = PrivateLink
        fields = ("currency", "lead_email")
        labels = {"lead_email": _("Lead's e-mail")}
        help_texts = {"lead_email": _("For your records. Whoever has the link can buy.")}

    def clean_name(self) -> Domain:
        try:
            name = parse_name(self.cleaned_data["name"], allow_reserved=True).ascii
            domain = Domain.objects.get(name=name)
        except InvalidName as error:
            raise forms.ValidationError(str(error)) from error
        except Domain.DoesNotExist:
            raise forms.ValidationError(gettext("This name is not in the catalogue.")) from None
        if listing_of(domain).is_sold:
            raise forms.ValidationError(gettext("This name has been sold."))
        return domain

    def clean(self) -> None:
        if self.errors:
            return
        given, link = self.cleaned_data, self.instance
        try:
            price = parse_price(given["agreed_price"], stated_currencies=[given["currency"]])
        except PriceError as error:
            raise forms.ValidationError({"agreed_price": str(error)}) from error
        if price is None or not price.is_chargeable:
            raise forms.ValidationError({"agreed_price": gettext("Stripe Checkout cannot take this amount.")})
        link.domain, link.price_minor = given["name"], price.minor
        link.expires_at = timezone.now() + timedelta(days=given["days"])


@admin.register(PrivateLink)
class PrivateLinkAdmin(BoundedAdmin[PrivateLink]):
    introduction = _("A link sells one name, once, at a price that you have agreed with a lead.")
    form = PrivateLinkForm
    fields = ("name", "agreed_price", "currency", "days", "lead_email", "nonce")
    list_display = ("domain", "price", "lead_email", "status", "expires_at", "created_by")
    list_display_links = None
    list_select_related = ("domain", "created_by")
    search_fields = ("lead_email", "domain__name", "domain__display_name")
    ordering = ("-id",)
    actions = ("revoke",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[PrivateLink]:
        paid = Order.objects.filter(private_link=OuterRef("pk"), paid_at__isnull=False)
        return super().get_queryset(request).annotate(used=Exists(paid))

    def has_delete_permission(self, request: HttpRequest, obj: PrivateLink | None = None) -> bool:
        return False

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        one_button = {"show_save_and_continue": False, "show_save_and_add_another": False}
        return super().add_view(request, form_url, one_button)

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """A link's terms never change: staff revoke it and make another."""
        return redirect("admin:orders_privatelink_changelist")

    def save_model(self, request: HttpRequest, link: PrivateLink, form: Any, change: bool) -> None:
        nonce = form.cleaned_data["nonce"] or secrets.token_urlsafe()
        terms = repr([nonce, link.domain_id, link.price, link.lead_email, form.cleaned_data["days"]])
        token = salted_hmac("private link", terms, algorithm="sha256").hexdigest()[:48]
        link.token_digest, link.created_by = PrivateLink.digest(token), buyer_of(request)
        PrivateLink.objects.bulk_create([link], ignore_conflicts=True)
        link.pk = PrivateLink.objects.get(token_digest=link.token_digest).pk
        link.refresh_from_db()
        link.domain.enquiries.filter(email__iexact=link.lead_email).update(answered=True)
        link.address = settings.SITE_URL + reverse("private", args=[token])  # type: ignore[attr-defined]

    def response_add(
        self, request: HttpRequest, link: PrivateLink, post_url_continue: str | None = None
    ) -> HttpResponse:
        """Only the token's digest is stored, so this page is the one showing of the address."""
        context = {**self.admin_site.each_context(request), "title": _("Private link made"), "link": link}
        try:
            buy_now_price(link.domain, link)
        except Refusal as refusal:
            context["refusal"] = str(refusal)
        return TemplateResponse(request, "storefront/link_made.html", context)

    @admin.display(description=_("status"))
    def status(self, link: PrivateLink) -> str:
        if getattr(link, "used", False):
            return gettext("Used")
        if link.revoked_at:
            return gettext("Revoked")
        return gettext("Open") if link.expires_at > timezone.now() else gettext("Expired")

    @admin.action(description=_("Revoke the selected links"), permissions=["change"])
    def revoke(self, request: HttpRequest, links: QuerySet[PrivateLink]) -> None:
        count = links.filter(revoked_at=None).update(revoked_at=timezone.now())
        self.message_user(request, gettext("Links revoked: %d. Orders already placed still stand.") % count)
