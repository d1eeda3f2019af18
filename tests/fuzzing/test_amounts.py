"""A buyer may write an amount in the way of any of the shop's languages, whichever the page is in."""

from contextlib import suppress
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import translation

from storefront.offer_forms import amount_as_typed
from storefront.search_form import SearchForm
from tests.fuzzing.dice import ROUNDS, dice_for

LANGUAGES = [code for code, _ in settings.LANGUAGES]


@pytest.mark.parametrize("page", LANGUAGES)
@pytest.mark.parametrize("habit", LANGUAGES)
def test_an_amount_is_read_rightly_or_refused(page, habit):
    dice = dice_for((page, habit))
    for _ in range(40 * ROUNDS):
        meant = Decimal(dice.randrange(1, 10 ** dice.randrange(1, 10))) / dice.choice([1, 1, 10, 100])
        typed = format_decimal(meant, dice.choice(["#,##0.##", "#,##0.00", "0.##"]), locale=habit)
        read = None
        with translation.override(page):
            with suppress(ValidationError):
                read = amount_as_typed(typed, "EUR").decimal
            search = SearchForm({"max_price": typed})
            assert not search.is_valid() or search.cleaned_data["max_price"] == meant, typed
        assert read == meant or (read is None and page != habit), typed
