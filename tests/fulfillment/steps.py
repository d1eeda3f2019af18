"""Steps that the stories of several files share."""

from fulfillment.actions import staff


def code_shown(shop, registrar="porkbun"):
    order = shop.paid_order()
    shop.send_to(order, registrar)
    if shop.reasons():
        staff.supply_code(shop.decision(order, "manual_transfer"), "typed-by-hand")
    return order, shop.reveal(order)
