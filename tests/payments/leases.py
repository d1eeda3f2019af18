"""An order of three instalments, each paid through Checkout."""

from payments.collecting import checkout


def lease(shop, paid=0, months=3):
    order = shop.seal(months=months)
    for _ in range(paid):
        pay_next(shop, order)
    return shop.fresh(order)


def pay_next(shop, order, pay_off=False, **how):
    checkout.pay(shop.fresh(order), pay_off=pay_off)
    shop.pay(order, **how)
    shop.catch_up()


def purchase(order, instalment):
    return order.payments.get(accepted=True, instalment=instalment)
