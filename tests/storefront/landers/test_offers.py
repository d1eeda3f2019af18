from tests.orders.offers.steps import accepted, buyer
from tests.support.shop import NAME


def test_a_lander_says_reserved_for_as_long_as_an_accepted_offer_holds_the_name(shop, web):
    agreed = accepted(shop)
    page = web.later()
    assert "is reserved" in page.text and "Make an offer" not in page.text
    buyer(agreed, "decline")
    assert f"/names/{NAME}/offer/" in web.later().text
