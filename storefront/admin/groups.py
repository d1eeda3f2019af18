"""What a group of staff may do. Django's own list has four permissions for each table, most of them idle."""

from typing import Any

import django.contrib.auth.admin  # noqa: F401  It registers the stock page, which this one replaces.
from django import forms
from django.contrib import admin
from django.contrib.auth.models import Group, Permission

from seller.owners_only import OwnersOnly

PERMISSIONS = {
    "Cases and orders": {
        "orders.view_reviewcase": "Read cases",
        "orders.view_order": "Read orders, invoices and leases",
        "orders.work_cases": "Assign, note, check, retry and dismiss cases",
        "orders.hand_over": "Hand names over, take them back and confirm transfers",
        "orders.approve_release": "Approve a release",
        "orders.change_shop": "Pause and resume all releases",
    },
    "Money": {
        "payments.view_payment": "Read payments",
        "orders.decide_payments": "Accept or keep payments, record wires, and end orders and leases",
        "orders.refund_payments": "Refund payments",
        "reconciliation.view_run": "Read the checks against Stripe",
        "reconciliation.view_report": "Read reports, payouts and the ledger",
    },
    "Names": {
        "catalog.view_domain": "Read names",
        "catalog.add_domain": "Add names",
        "catalog.change_domain": "Change names, and see their floors and costs",
        "catalog.delete_domain": "Delete names",
    },
    "Offers and enquiries": {
        "offers.view_offer": "Read offers",
        "offers.answer_offers": "Accept, counter and decline offers",
        "storefront.view_enquiry": "Read enquiries",
        "storefront.change_enquiry": "Mark enquiries as answered",
        "storefront.delete_enquiry": "Delete enquiries",
        "orders.view_privatelink": "Read private links",
        "orders.add_privatelink": "Make private links",
        "orders.change_privatelink": "Revoke private links",
    },
    "Discount codes": {
        "catalog.view_discountcode": "Read discount codes",
        "catalog.add_discountcode": "Add discount codes",
        "catalog.change_discountcode": "Change discount codes",
        "catalog.delete_discountcode": "Delete discount codes",
    },
    "Registrar accounts": {
        "catalog.view_registraraccount": "Read registrar accounts",
        "catalog.add_registraraccount": "Connect registrar accounts",
        "catalog.change_registraraccount": "Test and sync registrar accounts, and replace their keys",
        "catalog.delete_registraraccount": "Delete registrar accounts",
    },
    "Marketplaces": {
        "marketplaces.view_marketplace": "Read marketplaces",
        "marketplaces.add_marketplace": "Add marketplaces",
        "marketplaces.change_marketplace": "Read their lists, keep prices in step and replace their keys",
        "marketplaces.delete_marketplace": "Delete marketplaces",
    },
    "API tokens": {
        "storefront.view_apitoken": "Read the list of API tokens",
        "storefront.revoke_apitoken": "Revoke API tokens",
    },
}


class GroupForm(forms.ModelForm[Group]):
    permissions = forms.ModelMultipleChoiceField(
        Permission.objects.all(), label="Its members may", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        rows = Permission.objects.values_list("content_type__app_label", "codename", "pk")
        keys = {f"{app}.{codename}": key for app, codename, key in rows}
        self.fields["permissions"].widget.choices = [
            (section, [(keys[name], label) for name, label in labels.items()])
            for section, labels in PERMISSIONS.items()
        ]


admin.site.unregister(Group)


@admin.register(Group)
class GroupAdmin(OwnersOnly[Group]):
    form = GroupForm
    fields = ("name", "permissions")
    ordering = ("name",)
