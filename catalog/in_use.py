"""The categories and registrars that names have, at a cost that does not grow with the catalogue."""

from catalog.models import MAX_CATEGORIES
from core import sql


def categories() -> list[str]:
    """Those of listed names, in alphabetical order."""
    places = [f"categories[{place}]" for place in range(1, MAX_CATEGORIES + 1)]
    return distinct(places, "status = 'listed'")


def registrars() -> list[str]:
    """As the seller wrote them for names that have no account."""
    return distinct(["registrar"], "registrar > ''")


def distinct(columns: list[str], condition: str) -> list[str]:
    """The values of these columns, each of which has an index that serves the condition."""
    found = sql.rows(" UNION ".join(_steps(column, condition) for column in columns))
    return sorted((value for (value,) in found), key=str.casefold)


def _steps(column: str, condition: str) -> str:
    # One step along the index for each value, where DISTINCT would read every row.
    following = f"SELECT min({column}) FROM catalog_domain WHERE {condition} AND {column} >"  # noqa: S608
    return f"""(
        WITH RECURSIVE step(value) AS (
            ({following} '') UNION ALL SELECT ({following} value) FROM step WHERE value IS NOT NULL
        )
        SELECT value FROM step WHERE value IS NOT NULL
    )"""  # noqa: S608
