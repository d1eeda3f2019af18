"""Staff sign in with a password, which they choose through an invitation."""

from typing import Any

from allauth.account import views as allauth
from allauth.mfa.totp.views import ActivateTOTPView
from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordResetConfirmView
from django.db import transaction
from django.http import HttpResponse
from django.urls import reverse_lazy
from django.utils.decorators import method_decorator
from django.utils.translation import gettext

from core import locks
from storefront.adapter import ENROLLED_HERE
from storefront.invitations import tokens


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


@method_decorator(transaction.atomic, name="dispatch")
class AcceptInvitation(PasswordResetConfirmView):
    template_name = "account/invitation.html"
    token_generator = tokens
    success_url = reverse_lazy("staff_login")

    def get_user(self, uidb64: str) -> User | None:
        """Locked, since saving the password writes every column and would undo a deactivation."""
        named = super().get_user(uidb64)
        staff = locks.locked(User.objects.filter(is_staff=True, is_active=True))
        return staff.filter(pk=named.pk).first() if named else None

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, gettext("Your password is set. Sign in with it."))
        return super().form_valid(form)
