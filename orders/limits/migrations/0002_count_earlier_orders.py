from datetime import timedelta

from django.db import migrations
from django.db.models import Q
from django.utils import timezone

from orders.people import mailbox_of


def count_earlier_orders(apps, schema_editor):
    """Those that a limit can still see. Which came from a browser is not known, so none has a network."""
    Order, Holder = apps.get_model("orders", "Order"), apps.get_model("limits", "Holder")
    recent = Q(created_at__gt=timezone.now() - timedelta(days=7))
    orders = Order.objects.filter(recent | Q(holds_name=True, paid_at=None)).values_list("pk", "buyer_email")
    holders = [Holder(order_id=pk, mailbox=mailbox_of(email), network="") for pk, email in orders]
    Holder.objects.bulk_create(holders, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("limits", "0001_initial")]

    operations = [migrations.RunPython(count_earlier_orders, migrations.RunPython.noop)]
