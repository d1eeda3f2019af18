from orders.models import Order


class Lease(Order):
    """An order with several instalments, so that the admin can give these a list of their own."""

    class Meta:
        proxy = True
        default_permissions = ()
