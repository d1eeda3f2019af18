"""The indexes behind each search, sort and filter of the names."""

from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, Func, Q

MAX_CATEGORIES = 5

# Names written in more than ASCII. A search must state this condition to use their index.
INTERNATIONAL = ~Q(name=F("display_name"))


INDEXES = (
    # `short_search.py` and `showcase.py` spell these two expressions in SQL.
    GinIndex(
        Func(F("folded_name"), template="string_to_array(%(expressions)s, NULL)"), name="domain_letters"
    ),
    models.Index(
        Func(F("name"), template="reverse(split_part(%(expressions)s, '.', 1))"),
        name="domain_backwards",
        condition=Q(status="listed"),
    ),
    models.Index(name="domain_featured", fields=["status", "name"], condition=Q(featured=True)),
    GinIndex(name="domain_categories", fields=["categories"]),
    # One for each place in the list, so that the categories in use are found without reading names.
    *(
        models.Index(
            F("status"),
            F(f"categories__{place}"),
            name=f"domain_category_{place + 1}",
            condition=Q(**{f"categories__{place}__isnull": False}),
        )
        for place in range(MAX_CATEGORIES)
    ),
    models.Index(name="domain_by_registrar", fields=["registrar"], condition=Q(registrar__gt="")),
    models.Index(name="domain_by_sale", fields=["sold_on"], condition=Q(sold_on__isnull=False)),
    GinIndex(name="domain_trigrams", fields=["folded_name"], opclasses=["gin_trgm_ops"]),
    GinIndex(name="domain_words", fields=["words"], condition=Q(words__isnull=False)),
    models.Index(
        name="domain_international",
        fields=["status"],
        include=["id", "display_name", "folded_name"],
        condition=INTERNATIONAL,
    ),
    models.Index(name="domain_by_ending", fields=["status", "ending", "name"]),
    models.Index(name="domain_by_length", fields=["length", "name"]),
    models.Index(name="domain_expiring", fields=["expires_on", "id"]),
    # Descending currency puts the unpriced names last, whichever way the prices run.
    models.Index(name="domain_cheapest", fields=["status", "-currency", "price_minor", "name"]),
    models.Index(name="domain_dearest", fields=["status", "-currency", "-price_minor", "name"]),
)
