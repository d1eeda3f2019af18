"""Indexes on expressions. `short_search.py` and `showcase.py` spell the same expressions in SQL."""

from django.contrib.postgres.indexes import GinIndex
from django.db.models import F, Func, Index, Q

SEARCH_INDEXES = (
    GinIndex(
        Func(F("folded_name"), template="string_to_array(%(expressions)s, NULL)"), name="domain_letters"
    ),
    Index(
        Func(F("name"), template="reverse(split_part(%(expressions)s, '.', 1))"),
        name="domain_backwards",
        condition=Q(status="listed"),
    ),
)
