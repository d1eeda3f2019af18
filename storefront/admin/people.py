"""Buyers and staff. Only an owner sees this: whoever can edit a user could grant themselves anything."""

from typing import Any

import allauth.account.admin
import allauth.mfa.admin  # noqa: F401
from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.paging import BoundedAdmin
from orders.people import AddressField, user_for
from storefront.admin import erasing
from storefront.invitations import invite

# The imports above registered these. Their stock pages edit addresses and show authenticators' secrets.
admin.site.unregister([User, EmailAddress, Authenticator])


class PersonForm(forms.ModelForm[User]):
    groups = forms.ModelMultipleChoiceField(
        Group.objects.order_by("name"), label=_("Groups"), required=False, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = User
        fields = ("groups", "is_superuser")
        labels = {"is_superuser": _("Owner")}
        help_texts = {
            "is_active": _("Unticking it ends their sessions, API tokens and invitation for good."),
            "is_staff": _(
                "Unticking it shuts them out of the admin, and their tokens out of staff endpoints."
            ),
            "is_superuser": _("May do everything, including managing staff."),
        }


class InvitationForm(PersonForm):
    address = AddressField(label=_("E-mail"), help_text=_("Saving sends a link for choosing a password."))

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"]
        if User.objects.filter(username=address, is_staff=True).exists():
            raise forms.ValidationError(gettext("This person is already on the staff."))
        return address

    def save(self, commit: bool = True) -> User:
        """The address may be a buyer's already."""
        self.instance = user_for(self.cleaned_data["address"])
        self.instance.is_superuser = self.cleaned_data["is_superuser"]
        invite(self.instance)
        return super().save(commit)


@admin.register(User)
class UserAdmin(BoundedAdmin[User]):
    form = PersonForm
    introduction = _("Buyers and staff. Search by any part of an address, or add a user to invite staff.")
    list_display = ("email", "role", "is_active", "last_login")
    list_filter = ("is_staff", "is_active")
    search_fields = ("username__contains",)
    ordering = ("-id",)
    actions = ("invite_again", "forget_authenticator", "erase")
    change_list_template = "admin/people/list.html"

    def get_urls(self) -> list[URLPattern]:
        return [
            path("erase/", self.admin_site.admin_view(erasing.erase), name="erase_person"),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        named = super().get_queryset(request).exclude(email="", is_active=False)
        return named.prefetch_related("groups")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[User], search_term: str) -> Any:
        """Addresses are stored in lower case, and folding each one would take longer than the search."""
        return super().get_search_results(request, queryset, search_term.lower())

    @admin.display(description=_("role"))
    def role(self, user: User) -> str:
        if not user.is_staff:
            return gettext("Buyer")
        roles = ", ".join(group.name for group in user.groups.all())
        return gettext("Owner") if user.is_superuser else roles or gettext("Staff with no role")

    def has_module_permission(self, request: HttpRequest) -> bool:
        return bool(getattr(request.user, "is_superuser", False))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_module_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Not of oneself, so that the shop always keeps an owner."""
        return self.has_module_permission(request) and obj != request.user

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Staff are deactivated instead, which keeps the record of what they did."""
        kept = obj and (obj.is_staff or obj.orders.exists())
        return self.has_change_permission(request, obj) and not kept

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return super().add_view(request, form_url, {"title": _("Invite a member of staff")})

    def get_form(self, request: HttpRequest, obj: User | None = None, change: bool = False, **kw: Any) -> Any:
        return super().get_form(request, obj, change, **kw | {"form": PersonForm if obj else InvitationForm})

    def get_fields(self, request: HttpRequest, obj: User | None = None) -> Any:
        if obj is None:
            return ["address", "groups", "is_superuser"]
        roles = ["is_staff", "groups", "is_superuser"] if obj.is_staff else []
        return ["email", "last_login", "is_active", *roles]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> Any:
        return ["email", "last_login"]

    @admin.action(description=_("Send staff a link for a new password"), permissions=["change"])
    def invite_again(self, request: HttpRequest, users: QuerySet[User]) -> None:
        staff = users.filter(is_staff=True, is_active=True).exclude(username=request.user.get_username())
        for user in staff:
            invite(user)
            self.log_change(request, user, "Sent a link for a new password.")
        self.message_user(request, gettext("Links sent: %d. The old passwords no longer work.") % len(staff))

    @admin.action(description=_("Forget staff's lost authenticator"), permissions=["change"])
    def forget_authenticator(self, request: HttpRequest, users: QuerySet[User]) -> None:
        staff = users.filter(is_staff=True)
        for user in staff:
            Authenticator.objects.filter(user=user).delete()
            self.log_change(request, user, "Forgot the authenticator.")
        self.message_user(request, gettext("Authenticators forgotten: %d.") % len(staff))

    @admin.action(description=_("Erase a person's data"), permissions=["change"])
    def erase(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse | None:
        if len(chosen := users[:2]) != 1:
            self.message_user(request, gettext("Choose one person at a time."), messages.ERROR)
            return None
        return erasing.previewed(request, erasing.AddressForm({"email": chosen[0].email}))
