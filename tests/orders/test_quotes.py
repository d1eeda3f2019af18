from datetime import UTC, datetime

from hypothesis import given, seed
from hypothesis import strategies as st

from core.money import Money
from orders.pricing.quote import Quote


def test_a_lease_from_31_january_falls_due_on_the_last_day_of_shorter_months():
    start, schedule = datetime(2027, 1, 31, 9, tzinfo=UTC), Quote(Money(100_000, "EUR")).over(14).schedule
    due = [f"{share.due_at(start):%Y-%m-%d}" for share in schedule]
    assert due[:4] == ["2027-01-31", "2027-02-28", "2027-03-31", "2027-04-30"]
    assert due[-3:] == ["2027-12-31", "2028-01-31", "2028-02-29"]


@seed(1)
@given(st.integers(200, 10**12), st.integers(1, 60), *[st.integers(0, 50)] * 3, st.booleans())
def test_the_instalments_add_up_to_the_cent_and_differ_by_one_at_most(price, months, off, up, rate, included):
    quote = Quote(Money(price, "EUR"), price * off // 100).over(months, price * up // 100)
    quote = quote.taxed(quote.subtotal.minor * rate // 100, included=included)
    assert quote.total.minor == quote.subtotal.minor + (0 if included else quote.tax_minor)
    for part, whole in (
        ("amount", quote.total.minor),
        ("markup", quote.markup_minor),
        ("tax", quote.tax_minor),
    ):
        shares = [getattr(share, part).minor for share in quote.schedule]
        assert (len(shares), sum(shares)) == (months, whole)
        assert max(shares) - min(shares) <= 1
    assert all(max(share.markup.minor, share.tax.minor) <= share.amount.minor for share in quote.schedule)
