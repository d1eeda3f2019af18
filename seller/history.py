"""A change of a setting, as the page shows it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.utils.text import capfirst

from seller.models import BY_LANGUAGE, SettingChange, ShopSettings
from seller.validators import language_names

LONGEST_SHOWN_AT_ONCE = 130


class Line(NamedTuple):
    change: SettingChange
    label: str
    old: str
    new: str

    @property
    def is_long(self) -> bool:
        return len(self.old + self.new) > LONGEST_SHOWN_AT_ONCE


def lines_of(change: SettingChange) -> Iterator[Line]:
    label = label_of(change.setting)
    if change.setting in BY_LANGUAGE:
        texts: list[Any] = [change.old, change.new]
        for code, language in language_names().items():
            old, new = (each.get(code, "") for each in texts)
            if old != new:
                yield Line(change, f"{label} in {language}", old, new)
    else:
        yield Line(change, label, *(_in_words(change.setting, value) for value in (change.old, change.new)))


def label_of(setting: str) -> str:
    labels = {field.name: str(field.verbose_name) for field in ShopSettings._meta.fields}
    return capfirst(labels.get(setting, setting))


def _in_words(setting: str, value: Any) -> str:
    if setting == "languages":
        return ", ".join(language for code, language in language_names().items() if code in value)
    if setting == "logo":
        return ShopSettings(logo=value).logo_url
    if isinstance(value, bool):
        return "on" if value else "off"
    return "" if value is None else str(value)
