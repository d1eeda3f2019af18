from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django import forms

from catalog.admin.fields import currency_field
from catalog.models import RegistrarAccount
from catalog.portfolio.columns import Column
from catalog.portfolio.entries import Options, parse_choice
from catalog.portfolio.headings import FIELDS, is_secret
from catalog.portfolio.statuses import MEANINGS, Word
from catalog.portfolio.words import plain

MOST_COLUMNS = 200


class UploadForm(forms.Form):
    file = forms.FileField(
        label="CSV or XLSX file",
        help_text="The shop does not keep the file, so it is sent anew for each preview.",
        max_length=255,
    )
    currency = currency_field("For prices where the file names none, or says only $.")
    account = forms.ModelChoiceField(
        RegistrarAccount.objects.all(),
        label="Registrar account",
        help_text="For rows that name none. Without one, new names are handed over manually.",
        empty_label="—",
        required=False,
    )
    decimal_mark = forms.ChoiceField(
        label="Decimal mark",
        help_text="Needed only for prices such as 1.500 or 1,500, if no other row settles them.",
        choices=[("", "—"), (".", "Point: 1,500.00"), (",", "Comma: 1.500,00")],
        required=False,
    )
    date_order = forms.ChoiceField(
        label="Date order",
        help_text="Needed only for dates such as 02/04/2027, if no other row settles them.",
        choices=[("", "—"), ("dmy", "Day first"), ("mdy", "Month first")],
        required=False,
    )

    @classmethod
    def showing(cls, options: Options) -> "UploadForm":
        account = RegistrarAccount.objects.filter(name=options.account).first()
        return cls(initial=vars(options) | {"account": account})

    def clean(self) -> None:
        self.cleaned_data["columns"] = self._choices("column-", FIELDS)
        self.cleaned_data["statuses"] = self._choices("word-", MEANINGS)

    def _choices(self, prefix: str, allowed: Collection[str]) -> dict[str, str]:
        """What the menus of `column_menus` and `word_menus` sent. Each value names its own subject."""
        sent = [text for name, text in self.data.items() if name.startswith(prefix) and text]
        try:
            return dict(parse_choice(text, allowed) for text in sent)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    def options(self) -> Options:
        cleaned = self.cleaned_data
        return Options(
            currency=cleaned.get("currency", ""),
            account=cleaned["account"].name if cleaned.get("account") else "",
            decimal_mark=cleaned.get("decimal_mark", ""),
            date_order=cleaned.get("date_order", ""),
            columns=cleaned.get("columns", {}),
            statuses=cleaned.get("statuses", {}),
        )


def column_menus(columns: Sequence[Column]) -> forms.Form:
    menus = forms.Form(prefix="column", label_suffix="")
    for column in columns[:MOST_COLUMNS]:
        if not is_secret(column.heading):
            menu = _menu(column.label, column.key, FIELDS, column.field, column.is_chosen)
            menus.fields[str(column.number)] = menu
    return menus


def word_menus(words: Sequence[Word]) -> forms.Form:
    menus = forms.Form(prefix="word", label_suffix="")
    for number, (written, meaning, is_chosen) in enumerate(words, start=1):
        menus.fields[str(number)] = _menu(written[:100], plain(written), MEANINGS, meaning, is_chosen)
    return menus


def _menu(label: str, key: str, answers: Mapping[str, Any], now: str, is_chosen: bool) -> forms.ChoiceField:
    """Its first entry leaves the matter to the shop, and says what the shop made of it."""
    if is_chosen:
        first = "Automatic"
    elif now:
        first = f"{answers.get(now, now)} (automatic)"
    else:
        first = "Unknown: its rows are skipped"
    choices = [("", first), *((f"{key}={answer}", text) for answer, text in answers.items())]
    return forms.ChoiceField(
        label=label, choices=choices, initial=f"{key}={now}" if is_chosen else "", required=False
    )
