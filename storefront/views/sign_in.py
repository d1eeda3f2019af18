"""Buyers sign in with an e-mailed code, staff with a password. Either replaces whoever was signed in."""

from typing import Any

from allauth.account import views as allauth
from allauth.core import context, ratelimit
from allauth.mfa.totp.views import ActivateTOTPView
from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.urls import reverse_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from orders.outbox.errors import Outage
from orders.people import AddressField, user_for
from storefront.adapter import ENROLLED_HERE
from storefront.invitations import tokens
from storefront.views.limits import spend


class AddressForm(forms.Form):
    """New and returning buyers take the very same path, so nothing tells them apart."""

    email = AddressField(label=_("E-mail"))

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"]
        if not ratelimit.consume(context.request, action="request_login_code", key=email):
            raise forms.ValidationError(gettext("Too many codes were asked for. Please try again later."))
        return email

    @property
    def _user(self) -> User:
        """The user to whom allauth's view sends the code."""
        return user_for(self.cleaned_data["email"])


class SignIn(allauth.RequestLoginCodeView):  # type: ignore[misc]
    form_class = AddressForm

    def form_valid(self, form: AddressForm) -> Any:
        logout(self.request)
        try:
            return super().form_valid(form)
        except Outage:
            form.add_error(None, gettext("We could not send the code just now. Please try again shortly."))
            return self.form_invalid(form)


def confirm_code(request: HttpRequest) -> Any:
    spend(request, "login")
    return allauth.confirm_login_code(request)


class StaffSignIn(allauth.LoginView):  # type: ignore[misc]
    success_url = reverse_lazy("admin:index")

    def form_valid(self, form: forms.Form) -> Any:
        logout(self.request)
        return super().form_valid(form)


class Enrol(ActivateTOTPView):  # type: ignore[misc]
    def form_valid(self, form: forms.Form) -> Any:
        """The form takes a code, which allauth does not count as proof for the session."""
        response = super().form_valid(form)
        self.request.session[ENROLLED_HERE] = True
        return response


class AcceptInvitation(PasswordResetConfirmView):
    template_name = "account/invitation.html"
    token_generator = tokens
    success_url = reverse_lazy("staff_login")

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, gettext("Your password is set. Sign in with it."))
        return super().form_valid(form)
