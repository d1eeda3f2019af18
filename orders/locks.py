"""Every lock is taken here, in one order: job, buyer, domain, order, discount, then an app's own.

Row locks are `FOR NO KEY UPDATE`, since plain `FOR UPDATE` deadlocks with deferred foreign-key checks.
The connection's lock timeout bounds each wait. No network call is made while one is held.
"""

from orders import sql
from orders.catalog.models import DiscountCode, Domain
from orders.models import Order


def lock_subject(subject: str) -> None:
    """Take turns on something that has no row yet, until the transaction ends."""
    sql.run("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", subject)


def lock_domain(name: str) -> Domain | None:
    return Domain.objects.select_for_update(no_key=True).filter(name=name).first()


def lock_order(order: Order) -> Order:
    """Lock the order's name and then the order, and give the order as it is now."""
    (domain,) = sql.where(Domain, "id = %s FOR NO KEY UPDATE", order.domain_id)
    (locked,) = sql.where(Order, "id = %s FOR NO KEY UPDATE", order.pk)
    locked.domain = domain
    return locked


def lock_discount(code: str) -> DiscountCode | None:
    return DiscountCode.objects.select_for_update(no_key=True).filter(code=code).first()
