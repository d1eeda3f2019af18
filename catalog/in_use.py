"""The categories and registrars that names have, at a cost that does not grow with the catalogue."""

from django.db import connection

from catalog.models import MAX_CATEGORIES


def categories() -> list[str]:
    """Those of listed names, in alphabetical order."""
    places = [f"categories[{place}]" for place in range(1, MAX_CATEGORIES + 1)]
    return _distinct(places, "status = 'listed'")


def registrars() -> list[str]:
    """As the seller wrote them for names that have no account."""
    return _distinct(["registrar"], "registrar > ''")


def _distinct(columns: list[str], condition: str) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(" UNION ".join(_steps(column, condition) for column in columns))
        return sorted((value for (value,) in cursor.fetchall()), key=str.casefold)


def _steps(column: str, condition: str) -> str:
    # One step along the index for each value, where DISTINCT would read every row.
    following = f"SELECT min({column}) FROM catalog_domain WHERE {condition} AND {column} >"  # noqa: S608
    return f"""(
        WITH RECURSIVE step(value) AS (
            ({following} '') UNION ALL SELECT ({following} value) FROM step WHERE value IS NOT NULL
        )
        SELECT value FROM step WHERE value IS NOT NULL
    )"""  # noqa: S608
