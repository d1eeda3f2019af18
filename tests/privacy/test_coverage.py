"""A table that could hold personal data must say how that is erased."""

import json
import re

from django.apps import apps
from django.contrib.auth.models import User
from django.db import models

from orders.privacy.declaring import declared
from payments.stripe.webhooks.redaction import redacted

TELLING = re.compile(
    r"(^|_)(e?mail|mailbox|address|phone|ip|network|recipient|company|buyer|user|note|message|tax_id|vat_id)$"
)
NOT_A_BUYERS = {"catalog", "seller"}


def suspects():
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            is_typed = isinstance(field, models.EmailField | models.GenericIPAddressField)
            is_named = TELLING.search(field.name) and field.related_model in (None, User)
            if is_typed or is_named:
                yield model, field.name


def test_every_model_with_personal_data_is_declared_in_a_personal_data_file():
    erased = {data.model for data in declared() if data.erase}
    found = {(model, name) for model, name in suspects() if model._meta.app_label not in NOT_A_BUYERS}
    assert len(found) > 10
    assert {
        f"{model._meta.label}.{name}" for model, name in found if model._meta.concrete_model not in erased
    } == set()


def test_an_event_is_stored_without_the_payers_details():
    payer = {"name": "Olena", "email": "olena@example.org", "address": {"line1": "Olena's street"}}
    charge = {"id": "ch_1", "billing_details": payer, "receipt_email": "olena@example.org", "shipping": payer}
    subject = {
        "customer_details": payer,
        "customer_email": "olena@example.org",
        "evidence": {"customer_name": "Olena"},
        "ip_address_location": {"city": "Olenivka"},
        "metadata": {"domainseal_order": "DS-1"},
        "charge": charge,
        "charges": {"data": [[charge]]},
        "review": None,
    }
    stored = json.loads(redacted({"data": {"object": subject}}))
    assert stored["data"]["object"] == {
        "metadata": {"domainseal_order": "DS-1"},
        "charge": {"id": "ch_1"},
        "charges": {"data": [[{"id": "ch_1"}]]},
    }
