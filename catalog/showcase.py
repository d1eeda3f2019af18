"""The names that a page puts forward. Each statement reads a few rows along an index, in any catalogue."""

from catalog.models import Domain
from core import sql

_FEATURED = "SELECT * FROM catalog_domain WHERE status = 'listed' AND featured ORDER BY name LIMIT {:d}"
_NEWEST = "SELECT * FROM catalog_domain WHERE status = 'listed' ORDER BY id DESC LIMIT {:d}"

_BACKWARDS = "reverse(split_part(name, '.', 1))"
_NEIGHBOURS = """
    (SELECT id FROM catalog_domain WHERE status = 'listed' AND {key} >= {own} ORDER BY {key} LIMIT 8)
    UNION ALL
    (SELECT id FROM catalog_domain WHERE status = 'listed' AND {key} < {own} ORDER BY {key} DESC LIMIT 8)
"""
_CANDIDATES = " UNION ALL ".join(
    [
        _NEIGHBOURS.format(key="name", own="%s"),
        _NEIGHBOURS.format(key=_BACKWARDS, own="%s"),
        """SELECT id FROM unnest(%s::text[]) AS category, LATERAL (
            SELECT id FROM catalog_domain WHERE status = 'listed' AND categories[1] = category LIMIT 8
        ) AS in_category""",
    ]
)
_SIMILAR = f"""
    SELECT * FROM catalog_domain, LATERAL (
        SELECT similarity(split_part(folded_name, '.', 1), %s) + 0.3 * (categories && %s::text[])::int
    ) AS likeness(score)
    WHERE id = ANY(ARRAY({_CANDIDATES})) AND id <> %s AND score >= 0.1 ORDER BY score DESC, name LIMIT {{:d}}
"""  # noqa: S608


def featured(most: int) -> list[Domain]:
    return sql.raw(Domain, _FEATURED.format(most))


def newest(most: int) -> list[Domain]:
    return sql.raw(Domain, _NEWEST.format(most))


def similar_to(domain: Domain, most: int) -> list[Domain]:
    """Listed names that begin or end as this one does, or share a category. The most alike is first."""
    spelled, label = domain.folded_name.partition(".")[0], domain.name.partition(".")[0]
    near = [domain.name, domain.name, label[::-1], label[::-1], domain.categories]
    return sql.raw(Domain, _SIMILAR.format(most), spelled, domain.categories, *near, domain.pk)
