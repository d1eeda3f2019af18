"""The admin's edit forms save only over the values that they showed."""

from typing import Any, TypeVar

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from core import locks
from core.submissions.seen import Facts, changed_since

Row = TypeVar("Row", bound=Model)


def stop_restoring(form: forms.BaseForm) -> None:
    """After Back, a browser would put the old values into the new page, beside its fresh token."""
    for field in form.fields.values():
        field.widget.attrs.setdefault("autocomplete", "off")


class CheckedForm(forms.ModelForm[Any]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stop_restoring(self)

    @property
    def facts(self) -> Facts:
        stored = {name: value for name, value in self.initial.items() if name in self.fields}
        return {
            name: sorted(row.pk for row in value) if isinstance(value, list) else value
            for name, value in stored.items()
        }

    def full_clean(self) -> None:
        changed = changed_since(self.data.get("seen", ""), self.facts) if self.is_bound else []
        super().full_clean()
        if changed:
            self.add_error(None, _("Nothing was saved: this was changed after you opened the page."))
        for name in changed:
            self._show_as_stored(name)

    def _show_as_stored(self, name: str) -> None:
        """So that saving again keeps both the other change and what was typed into the other fields."""
        text = _("This now shows the new value.")
        if isinstance(typed := self[name].data, str) and typed:
            text += " " + _("Your form had: %s") % typed
        self.errors.pop(name, None)
        self.add_error(name, text)
        self.fields[name].bound_data = lambda data, initial: initial  # type: ignore[method-assign]


class CheckedAdmin(admin.ModelAdmin[Row]):
    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except (IntegrityError, ValidationError):
            # Somebody saved the same just after the form was checked. This time the form says so.
            return super().changeform_view(request, *args, **kwargs)

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Row | None:
        found = super().get_object(request, object_id, from_field)
        if found and request.method == "POST":
            # Saving writes every column, so the row must stay as it was compared.
            return locks.locked(self.model._default_manager.filter(pk=found.pk)).first()
        return found

    def get_form(self, request: HttpRequest, obj: Row | None = None, change: bool = False, **kw: Any) -> Any:
        form = super().get_form(request, obj, change, **kw)
        return type(form.__name__, (CheckedForm, form), {"Meta": form.Meta}) if obj else form  # type: ignore[attr-defined]
