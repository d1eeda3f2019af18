from orders.billing import admin  # noqa: F401
