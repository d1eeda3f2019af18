"""What each action asks for."""

from decimal import Decimal
from typing import Any
from uuid import uuid4

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from orders.models import Mail
from orders.money import CURRENCIES, Money, MoneyError
from reconciliation.admin.dossier import Dossier


class ActionForm(forms.Form):
    """An action that asks for nothing."""

    def __init__(self, dossier: Dossier, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.dossier, self.label_suffix = dossier, ""
        self.prepare()

    def prepare(self) -> None:
        """Fit the fields to the dossier."""


class NoteForm(ActionForm):
    note = forms.CharField(
        label=_("Note"),
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("On record with your name. Not shown to the buyer."),
    )


class OptionalNoteForm(NoteForm):
    def prepare(self) -> None:
        self.fields["note"].required, self.fields["note"].label = False, _("Note (optional)")


class CodeForm(NoteForm):
    field_order = ("code", "note")

    code = forms.CharField(
        label=_("Transfer code"),
        max_length=255,
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text=_("Stored encrypted, and shown only to the buyer."),
    )

    def clean_note(self) -> str:
        note: str = self.cleaned_data["note"]
        code = self.cleaned_data.get("code")
        return note.replace(code, "[code]") if code else note

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and (code := self.data.get("code", "").strip()):
            # A form that comes back shows what was typed, and the code may have been pasted into the note.
            self.data = {"note": self.data.get("note", "").replace(code, "[code]")}


class DestinationForm(NoteForm):
    field_order = ("registrar", "recipient", "note")

    registrar = forms.CharField(label=_("Buyer's registrar"), max_length=200)
    recipient = forms.CharField(
        label=_("Buyer's account there"),
        max_length=200,
        required=False,
        help_text=_("Needed only if the name is already at that registrar."),
    )

    def prepare(self) -> None:
        if transfer := self.dossier.transfer:
            self.initial = {"registrar": transfer.destination_label, "recipient": transfer.recipient}


class RefundForm(NoteForm):
    field_order = ("payment", "amount", "note")

    payment = forms.ChoiceField(label=_("Payment"))
    amount = forms.DecimalField(
        label=_("Amount"),
        max_digits=15,
        widget=forms.TextInput({"inputmode": "decimal", "autocomplete": "off"}),
    )
    # The refund's identity, so that a form which is sent twice refunds once.
    intent = forms.UUIDField(initial=uuid4, widget=forms.HiddenInput)

    def prepare(self) -> None:
        self.payments = {books.payment.payment_id: books.payment for books in self.dossier.refundable}
        self.left = {
            books.payment.payment_id: books.refundable if books.payment.read_at else books.payment.amount
            for books in self.dossier.refundable
        }
        choices = [
            (key, _("%(left)s left of %(id)s") % {"left": left, "id": key}) for key, left in self.left.items()
        ]
        if len(choices) == 1:
            ((key, left),) = self.left.items()
            self.fields["payment"] = forms.ChoiceField(choices=choices, widget=forms.HiddenInput)
            self.fields["amount"].label = _("Amount in %s") % left.currency
            self.fields["amount"].help_text = _("Up to %s. Type less for a part.") % left
            self.initial = {"payment": key, "amount": left.decimal}
        else:
            self.fields["payment"] = forms.ChoiceField(label=_("Payment"), choices=[("", "—"), *choices])

    def clean_amount(self) -> Money | None:
        typed: Decimal = self.cleaned_data["amount"]
        left = self.left.get(self.cleaned_data.get("payment", ""))
        if left is None:
            return None
        if not 0 < typed <= left.decimal:
            raise forms.ValidationError(_("Enter more than zero, and at most %s.") % left)
        if typed == left.decimal:
            return left
        if left.currency not in CURRENCIES:
            raise forms.ValidationError(_("Refund a part in %s from Stripe's dashboard.") % left.currency)
        try:
            return Money.from_decimal(typed, left.currency)
        except MoneyError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> None:
        self.cleaned_data["payment"] = self.payments.get(self.cleaned_data.get("payment", ""))


class AssignForm(ActionForm):
    assignee = forms.ModelChoiceField(
        User.objects.filter(is_staff=True, is_active=True).order_by("username"),
        label=_("Assignee"),
        required=False,
        empty_label=_("Nobody"),
    )

    def prepare(self) -> None:
        self.initial = {"assignee": self.dossier.case and self.dossier.case.assignee_id}


class ResendForm(ActionForm):
    key = forms.UUIDField(initial=uuid4, widget=forms.HiddenInput)

    def prepare(self) -> None:
        mails = Mail.objects.filter(order=self.dossier.order).reverse()
        self.fields["mail"] = forms.ModelChoiceField(mails, label=_("E-mail"), empty_label=None)
