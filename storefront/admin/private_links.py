import secrets
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.admin.fields import CURRENCY_CHOICES
from catalog.models import Domain
from catalog.paging import BoundedAdmin
from catalog.prices import PriceError, parse_price
from core.users import user_of
from orders.models import PrivateLink
from storefront import private_links


class PrivateLinkForm(forms.ModelForm[PrivateLink]):
    name = forms.CharField(label=_("Name"), help_text=_("It may be unlisted or have no price."))
    agreed_price = forms.CharField(label=_("Price"), help_text=_("Like 2400 or 2400.50."))
    currency = forms.ChoiceField(label=_("Currency"), choices=CURRENCY_CHOICES)
    days = forms.IntegerField(
        label=_("Days until it expires"),
        initial=private_links.USUAL_DAYS,
        min_value=1,
        max_value=private_links.MOST_DAYS,
    )
    # The address follows from the form, so reloading the page that shows it makes no second link.
    nonce = forms.CharField(widget=forms.HiddenInput, initial=secrets.token_urlsafe, required=False)

    class Meta:
        model = PrivateLink
        fields = ("currency", "lead_email")
        labels = {"lead_email": _("Lead's e-mail")}
        help_texts = {"lead_email": _("For your records. Whoever has the link can buy.")}

    def clean_name(self) -> Domain:
        return private_links.unsold_domain(self.cleaned_data["name"])

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        try:
            price = parse_price(given["agreed_price"], stated_currencies=[given["currency"]])
            given["price"] = private_links.chargeable(price)
        except PriceError as error:
            self.add_error("agreed_price", str(error))
        except forms.ValidationError as error:
            self.add_error("agreed_price", error)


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
        return private_links.with_status(super().get_queryset(request))

    def has_delete_permission(self, request: HttpRequest, obj: PrivateLink | None = None) -> bool:
        return False

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        one_button = {"show_save_and_continue": False, "show_save_and_add_another": False}
        return super().add_view(request, form_url, one_button)

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """A link's terms never change: staff revoke it and make another."""
        return redirect("admin:orders_privatelink_changelist")

    def save_model(self, request: HttpRequest, link: PrivateLink, form: Any, change: bool) -> None:
        given = form.cleaned_data
        made = private_links.make_link(
            given["name"], given["price"], given["days"], link.lead_email, user_of(request), given["nonce"]
        )
        link.pk = made.link.pk
        link.refresh_from_db()
        vars(link).update(address=made.address, refusal=made.refusal)

    def response_add(
        self, request: HttpRequest, link: PrivateLink, post_url_continue: str | None = None
    ) -> HttpResponse:
        """Only the token's digest is stored, so this page is the one showing of the address."""
        context = {**self.admin_site.each_context(request), "title": _("Private link made"), "link": link}
        return TemplateResponse(request, "storefront/link_made.html", context)

    @admin.display(description=_("status"))
    def status(self, link: PrivateLink) -> str:
        return private_links.LinkStatus(vars(link)["status"]).label

    @admin.action(description=_("Revoke the selected links"), permissions=["change"])
    def revoke(self, request: HttpRequest, links: QuerySet[PrivateLink]) -> None:
        count = private_links.revoke(links)
        self.message_user(request, gettext("Links revoked: %d. Orders already placed still stand.") % count)
