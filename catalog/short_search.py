"""Names that have one or two given letters, which are too few for a trigram.

Common letters fill a page within a few rows, however the rows are read. Rare ones need an index. PostgreSQL
cannot tell which is which, so a sample decides, and the condition is written in the form that leads it there.
"""

from string import ascii_lowercase, digits

from django.db.models import BooleanField, Q
from django.db.models.expressions import RawSQL

from core import sql

RARE = 0.015
_SHARE = """
    SELECT coalesce(avg((strpos(folded_name, %s) > 0)::int), 0)
    FROM catalog_domain TABLESAMPLE SYSTEM (1) REPEATABLE (0)
"""


def having_letters(letters: str) -> Q:
    """`letters` are ASCII, in lower case."""
    [(share,)] = sql.rows(_SHARE, letters)
    if share > RARE:
        return _where("strpos(folded_name, %s) > 0", letters)  # which it takes to be true of every third row
    return Q(folded_name__contains=letters) & _shortlist(letters)


def _shortlist(letters: str) -> Q:
    """True of every name that has the letters, and in a form that an index can answer."""
    if len(letters) == 1 or not letters.isalnum():
        return _where("string_to_array(folded_name, NULL) @> %s::text[]", list(letters))
    trigrams = [f"%{letters}", *(f"%{letters}{following}%" for following in f"{ascii_lowercase}{digits}.-")]
    return _where("folded_name LIKE ANY(%s::text[])", trigrams) | Q(name__startswith="xn--")


def _where(condition: str, value: object) -> Q:
    return Q(RawSQL(condition, [value], BooleanField()))  # noqa: S611
