"""Ready-made groups of staff. Each is filled once, so that the seller's later changes to it stay."""

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.db import transaction

_EVERYONE = (
    "orders.view_reviewcase",
    "orders.view_order",
    "orders.work_cases",
    "payments.view_payment",
    "catalog.view_domain",
    "offers.view_offer",
    "storefront.view_enquiry",
    "storefront.change_enquiry",
)
GROUPS = {
    "Support": (*_EVERYONE, "orders.hand_over"),
    "Finance": (
        *_EVERYONE,
        "orders.approve_release",
        "orders.decide_payments",
        "orders.refund_payments",
        "orders.change_shop",
        "offers.answer_offers",
        "orders.add_privatelink",
        "orders.change_privatelink",
        "reconciliation.view_run",
        "reconciliation.view_report",
    ),
}


@transaction.atomic
def create_groups(**_signal: object) -> None:
    groups, permissions = apps.get_model("auth.Group").objects, apps.get_model("auth.Permission").objects
    for name, granted in GROUPS.items():
        group, is_new = groups.get_or_create(name=name)
        for permission in granted if is_new else ():
            app, codename = permission.split(".")
            # Django makes an app's permissions only when that app's turn comes.
            create_permissions(apps.get_app_config(app), verbosity=0)
            group.permissions.add(permissions.get(content_type__app_label=app, codename=codename))
