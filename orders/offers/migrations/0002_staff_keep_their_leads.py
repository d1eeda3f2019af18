"""Offers replace enquiries, so whoever could read or price a lead may do the same with an offer."""

from django.db import migrations

SUCCESSORS = [
    ("storefront", "view_enquiry", "view_offer", "Can view offer"),
    ("orders", "add_privatelink", "answer_offers", "Can accept, counter and decline offers"),
]


def grant(apps, _editor):
    permissions = apps.get_model("auth.Permission").objects
    for app, old_codename, codename, name in SUCCESSORS:
        if old := permissions.filter(content_type__app_label=app, codename=old_codename).first():
            kinds = apps.get_model("contenttypes.ContentType").objects
            kind, _ = kinds.get_or_create(app_label="offers", model="offer")
            new, _ = permissions.get_or_create(content_type=kind, codename=codename, defaults={"name": name})
            new.group_set.add(*old.group_set.all())
            new.user_set.add(*old.user_set.all())


class Migration(migrations.Migration):
    dependencies = (
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("offers", "0001_initial"),
    )
    operations = (migrations.RunPython(grant, migrations.RunPython.noop),)
