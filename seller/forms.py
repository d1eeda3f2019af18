"""The settings as a form. Its fields and their rules come from the model."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict

from core.submissions.editing import stop_restoring
from core.submissions.seen import Facts, changed_since
from seller import logos, validators
from seller.changing import revised
from seller.models import BY_LANGUAGE, SETTINGS, ShopSettings
from seller.validators import language_names

CHANGED_MEANWHILE = (
    "Somebody else changed this after you opened the page: see the history. "
    "Save again to replace their change."
)


def _fields() -> Iterator[tuple[str, forms.Field]]:
    """A legal text has a field for each language, named like `terms.de`."""
    widgets: dict[str, Any] = {"accent": forms.ColorInput, "logo": forms.HiddenInput}
    for name, field in forms.fields_for_model(ShopSettings, SETTINGS, widgets=widgets).items():
        words: dict[str, Any] = {"label": field.label, "help_text": field.help_text}
        if name in BY_LANGUAGE:
            for code, language in language_names().items():
                # Not `max_length`, with which a browser would cut pasted text short without a word.
                limit = MaxLengthValidator(validators.LONGEST_LEGAL_TEXT)
                box = forms.Textarea({"rows": 12, "lang": code})
                yield (
                    f"{name}.{code}",
                    forms.CharField(label=language, required=False, widget=box, validators=[limit]),
                )
        elif name == "languages":
            boxes, none = forms.CheckboxSelectMultiple, {"required": "Choose at least one language."}
            yield (
                name,
                forms.MultipleChoiceField(
                    choices=language_names().items(), widget=boxes, error_messages=none, **words
                ),
            )
        elif name == "time_zone":
            yield name, forms.ChoiceField(choices=[(zone, zone) for zone in validators.time_zones()], **words)
        else:
            if isinstance(field.widget, forms.Textarea):
                field.widget.attrs["rows"] = 4
            yield name, field


class SettingsForm(forms.Form):
    """It saves only what its user altered, so two owners collide only if both alter the same field."""

    use_required_attribute = False

    new_logo = forms.FileField(
        label="Logo",
        required=False,
        widget=forms.FileInput(
            {
                "accept": ",".join(f"image/{kind.lower()}" for kind in logos.FORMATS),
                "data-most-bytes": logos.MOST_BYTES,
                "data-too-large": logos.TOO_MANY_BYTES,
            }
        ),
        help_text="A PNG, JPEG, WebP or GIF of up to 1 MB. It is also the tab's icon and the picture in link "
        "previews, so a square one that shows on light and dark does best.",
    )
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)

    def __init__(
        self,
        stored: ShopSettings,
        data: QueryDict | None = None,
        files: MultiValueDict[str, Any] | None = None,
    ) -> None:
        super().__init__(None if data is None else data.copy(), files, label_suffix="")
        self.stored = stored
        for key, field in _fields():
            name, _, language = key.partition(".")
            self.fields[key] = field
            self.initial[key] = getattr(stored, name).get(language, "") if language else getattr(stored, name)
        stop_restoring(self)

    @property
    def facts(self) -> Facts:
        return {key: self._plain(key, value) for key, value in self.initial.items()}

    @property
    def logo_url(self) -> str:
        """Of the logo that saving would leave, which outlasts an error in another field."""
        try:
            return revised(self.stored, {"logo": self["logo"].value() or ""}).logo_url
        except ValidationError:
            return ""

    def full_clean(self) -> None:
        if not self.is_bound:
            return super().full_clean()
        refusal = self._take_logo()
        collisions = self._take_others_changes()
        super().full_clean()
        if refusal:
            self.add_error("new_logo", refusal)
        for key in collisions:
            self.add_error(key, CHANGED_MEANWHILE)
        return None

    def clean(self) -> None:
        """The model's rules, checked here so that all messages come at once."""
        revised(self.stored, self.alterations())

    def alterations(self) -> dict[str, Any]:
        values: dict[str, Any] = defaultdict(dict)
        for key, stored in self.facts.items():
            if key in self.cleaned_data and self._plain(key, value := self.cleaned_data[key]) != stored:
                name, _, language = key.partition(".")
                values[name] = values[name] | {language: value} if language else value
        return dict(values)

    def _take_logo(self) -> ValidationError | None:
        if upload := self.files.get("new_logo"):
            try:
                self._put("logo", logos.keep_logo(upload.read(logos.MOST_BYTES + 1)))
            except ValidationError as refusal:
                return refusal
            finally:
                self.files = MultiValueDict()
        elif self.data.get("remove_logo"):
            self._put("logo", "")
        self._put("remove_logo", "")
        return None

    def _take_others_changes(self) -> list[str]:
        """Bring the fields that were left alone up to date. Gives those that both people altered."""
        seen, stored = self.data.get("seen", ""), self.facts
        typed = {key: self._plain(key, self[key].data) for key in stored}
        altered, outdated = changed_since(seen, typed), changed_since(seen, stored)
        for key in set(outdated) - set(altered):
            self._put(key, self.initial[key])
        return [key for key in outdated if key in altered and typed[key] != stored[key]]

    def _put(self, key: str, value: Any) -> None:
        self.data.setlist(key, value if isinstance(value, list) else [value])  # type: ignore[attr-defined]

    def _plain(self, key: str, value: Any) -> object:
        """The same for a stored value and for what a browser sends back of it."""
        try:
            plain = self.fields[key].to_python(value)
        except ValidationError:
            return value
        return sorted(plain) if isinstance(plain, list) else plain
