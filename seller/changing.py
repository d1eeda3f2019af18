"""The one way to change the settings, for the page and the API."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from core import locks
from seller.models import BY_LANGUAGE, SETTINGS, SettingChange, ShopSettings
from seller.settings import from_environment, read_again
from seller.signals import settings_changed


def locked_settings() -> ShopSettings:
    """A copy of one's own, which nobody else can change until the transaction ends."""
    locks.lock_subject("shop settings")
    return ShopSettings.objects.first() or from_environment()


def revised(stored: ShopSettings, values: Mapping[str, Any]) -> ShopSettings:
    """A copy with these values, or `ValidationError`. A legal text changes only in the languages given."""
    row = copy(stored)
    for name, value in values.items():
        if name in BY_LANGUAGE:
            value = {language: text for language, text in (getattr(stored, name) | value).items() if text}
        setattr(row, name, value)
    row.full_clean(exclude=set(SETTINGS) - set(values), validate_unique=False)
    return row


@transaction.atomic
def change_settings(values: Mapping[str, Any], by: User, *, through_api: bool = False) -> list[str]:
    """Gives the names of the settings that changed. If one value is bad, none changes."""
    before = locked_settings()
    after, now = revised(before, values), timezone.now()
    after.save()
    changes = SettingChange.objects.bulk_create(
        SettingChange(at=now, by=by, through_api=through_api, setting=name, old=old, new=new)
        for name in values
        if (old := getattr(before, name)) != (new := getattr(after, name))
    )
    read_again()
    if changes:
        settings_changed.send(ShopSettings, changes=changes)
    return [change.setting for change in changes]
