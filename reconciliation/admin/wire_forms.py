"""What staff copy from the bank statement."""

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.money import CURRENCIES
from payments.models import WireEntry
from payments.wire import entries
from payments.wire.statement_line import BadLine, StatementLine
from reconciliation.admin.forms import NoteForm, OptionalNoteForm, amount_field, amount_in


class LineForm(OptionalNoteForm):
    """Gives the `line`. The amount is never suggested, since it must come from the statement."""

    field_order = ("payment", "amount", "currency", "booked_on", "reference", "note")

    amount = amount_field(_("Amount on the statement"))
    currency = forms.ChoiceField(label=_("Currency"), choices=[(code, code) for code in CURRENCIES])
    booked_on = forms.DateField(label=_("Booked on"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    reference = forms.CharField(
        label=_("The bank's reference"),
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text=_("The bank's own id for this one transaction, not the order number."),
    )

    def prepare(self) -> None:
        super().prepare()
        order = self.dossier.order
        self.initial = {"currency": order and order.currency, "booked_on": timezone.localdate()}

    def clean(self) -> None:
        typed = self.cleaned_data
        if self.errors:
            return
        try:
            amount = amount_in(typed["amount"], typed["currency"])
            typed["line"] = StatementLine.of(amount, typed["reference"], typed["booked_on"])
        except forms.ValidationError as error:
            self.add_error("amount", error)
        except BadLine as error:
            self.add_error(error.field, str(error))


class SentRefundForm(LineForm):
    def prepare(self) -> None:
        super().prepare()
        wires = {each.payment.payment_id: each for each in entries.refundable_by_hand(self.dossier)}
        self.fields["payment"] = forms.TypedChoiceField(
            label=_("Out of"),
            choices=[(key, f"{wire.held}, {key}") for key, wire in wires.items()],
            coerce=lambda key: wires[key].payment,
        )
        self.initial["currency"] = next(iter(wires.values())).payment.currency
        self.order_fields(self.field_order)


class ReversalForm(NoteForm):
    def prepare(self) -> None:
        offered = {str(entry.pk): entry for entry in entries.reversible_entries(self.dossier)}
        self.fields["entry"] = forms.TypedChoiceField(
            label=_("Entry"),
            choices=[(key, _described(entry)) for key, entry in offered.items()],
            coerce=offered.get,
        )
        self.order_fields(["entry"])


def _described(entry: WireEntry) -> str:
    return f"{entry.get_kind_display()} {entry.amount}, {entry.reference}"
