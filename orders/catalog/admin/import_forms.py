from django import forms
from django.utils.translation import gettext_lazy as _

from orders.catalog.admin.forms import currency_field
from orders.catalog.models import RegistrarAccount
from orders.catalog.portfolio.entries import Options


class UploadForm(forms.Form):
    file = forms.FileField(label=_("CSV or XLSX file"), max_length=255)
    currency = currency_field(_("For prices where the file names none, or says only $."))
    account = forms.ModelChoiceField(
        RegistrarAccount.objects.all(),
        label=_("Registrar account"),
        help_text=_("For rows that name none. Without one, new names are handed over manually."),
        empty_label="—",
        required=False,
    )
    decimal_mark = forms.ChoiceField(
        label=_("Decimal mark"),
        help_text=_("Needed only for prices such as 1.500 or 1,500."),
        choices=[("", "—"), (".", _("Point: 1,500.00")), (",", _("Comma: 1.500,00"))],
        required=False,
    )
    date_order = forms.ChoiceField(
        label=_("Date order"),
        help_text=_("Needed only for dates such as 02/04/2027."),
        choices=[("", "—"), ("dmy", _("Day first")), ("mdy", _("Month first"))],
        required=False,
    )

    def options(self) -> Options:
        cleaned = self.cleaned_data
        return Options(
            currency=cleaned["currency"],
            account=cleaned["account"].name if cleaned["account"] else "",
            decimal_mark=cleaned["decimal_mark"],
            date_order=cleaned["date_order"],
        )
