"""What each action asks for."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from catalog.prices import PriceError, parse_price
from core.money import CURRENCIES, Money
from core.submissions.editing import stop_restoring
from core.submissions.seen import Facts
from orders.models import Mail
from orders.reasons import Reason
from payments.balance import PaymentBalance
from payments.refunds import refundable_payments
from reconciliation.admin import routine_actions
from reconciliation.admin.comparison import status_of
from reconciliation.admin.dossier import Dossier


class ActionForm(forms.Form):
    """An action that asks for nothing."""

    def __init__(self, dossier: Dossier, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.dossier, self.label_suffix = dossier, ""
        self.prepare()
        stop_restoring(self)

    def prepare(self) -> None:
        """Fit the fields to the dossier."""

    @property
    def facts(self) -> Facts:
        """What the action is checked against."""
        return self.dossier.facts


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


def amount_field(label: StrOrPromise) -> forms.CharField:
    widget = forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})
    return forms.CharField(label=label, widget=widget)


def amount_in(typed: str, currency: str) -> Money:
    """As a price is read, so that 35.000 is never taken for thirty-five."""
    try:
        return parse_price(typed, stated_currencies=[currency], is_charged=False) or Money(0, currency)
    except PriceError as error:
        raise forms.ValidationError(str(error)) from error


class RefundForm(NoteForm):
    field_order = ("payment", "amount", "note")

    payment = forms.ChoiceField(label=_("Payment"))
    amount = amount_field(_("Amount"))

    def prepare(self) -> None:
        offered = refundable_payments(self.dossier)
        self.payments = {balance.payment.payment_id: balance.payment for balance in offered}
        self.left = {balance.payment.payment_id: balance.refundable for balance in offered}
        choices = [(balance.payment.payment_id, _described(balance)) for balance in offered]
        if len(offered) == 1:
            ((key, left),) = self.left.items()
            self.fields["payment"] = forms.ChoiceField(choices=choices, widget=forms.HiddenInput)
            self.fields["amount"].label = _("Amount in %s") % left.currency
            self.fields["amount"].help_text = _described(offered[0])
            self.initial = {"payment": key, "amount": self._likely(left)}
        else:
            self.fields["payment"] = forms.ChoiceField(label=_("Payment"), choices=[("", "—"), *choices])

    def _likely(self, left: Money) -> Decimal | None:
        """A case about a part suggests that part, and one that may owe nothing suggests nothing."""
        case = self.dossier.case
        if case and (case.reason == Reason.REFUND_OVERTAKEN or "maybe_replaced_by" in case.evidence):
            return None
        part = case.amount if case and case.reason in (Reason.REFUND_FAILED, Reason.EXCESS_PAYMENT) else None
        return (part if part and part.minor < left.minor else left).decimal

    def clean_amount(self) -> Money | None:
        typed: str = self.cleaned_data["amount"]
        left = self.left.get(self.cleaned_data.get("payment", ""))
        if left is None:
            return None
        if typed == str(left.decimal):
            return left
        if left.currency not in CURRENCIES:
            text = _("Enter all of it, as %(all)s. Refund a part in %(currency)s from Stripe's dashboard.")
            raise forms.ValidationError(text % {"all": left.decimal, "currency": left.currency})
        if not 0 < (amount := amount_in(typed, left.currency)).minor <= left.minor:
            raise forms.ValidationError(_("Enter more than zero, and at most %s.") % left)
        return amount

    def clean(self) -> None:
        self.cleaned_data["payment"] = self.payments.get(self.cleaned_data.get("payment", ""))


def refund_effect(dossier: Dossier, asked: Mapping[str, Any]) -> StrOrPromise:
    payment, amount = asked["payment"], asked["amount"]
    balance, order = PaymentBalance.of(payment), dossier.order
    if order is None or not payment.accepted:
        if order and order.holds_name and not order.paid_at:
            return _("This is not a purchase. After a full refund the buyer may pay again, if still in time.")
        return _("This payment is not a purchase.")
    if order.fulfilled_at:
        return _("The buyer already has the name, and keeps it.")
    if order.has_ended_early:
        return "The lease has ended, and stays so."
    if amount.minor <= balance.excess.minor:
        return _("This was paid above the price, so the sale goes on.")
    others_stand = any(
        each.payment.accepted and not each.is_returned for each in dossier.balances if each.payment != payment
    )
    if amount != balance.refundable or others_stand:
        return _(
            "This is part of the purchase. Any hand-over is taken back, and the sale waits for approval."
        )
    if any(other.is_undecided for other in dossier.balances):
        return _(
            "This is the purchase, not the extra payment. The name then waits until you decide on that one."
        )
    return _("This is the order's purchase. Any hand-over is taken back first, and the sale ends.")


def _described(balance: PaymentBalance) -> str:
    said = {"kind": status_of(balance.payment), "left": balance.refundable, "id": balance.payment.payment_id}
    return _("%(kind)s: up to %(left)s, of %(id)s") % said


class AssignForm(ActionForm):
    assignee = forms.ModelChoiceField(
        User.objects.filter(is_staff=True, is_active=True).order_by("username"),
        label=_("Assignee"),
        required=False,
        empty_label=_("Nobody"),
    )

    def prepare(self) -> None:
        self.initial = {"assignee": self.dossier.case and self.dossier.case.assignee_id}

    @property
    def facts(self) -> Facts:
        return routine_actions.assignment_of(self.dossier.case) if self.dossier.case else {}


class ResendForm(ActionForm):
    def prepare(self) -> None:
        still_true = [mail.pk for mail in routine_actions.mails_to_resend(self.dossier)]
        self.fields["mail"] = forms.ModelChoiceField(
            Mail.objects.filter(pk__in=still_true).reverse(),
            label=_("E-mail"),
            empty_label=None,
            error_messages={"invalid_choice": _("What that e-mail says is no longer true.")},
        )
