"""A name's categories, as the seller writes them."""

import re
from collections.abc import Iterable

from catalog.models import MAX_CATEGORIES, MAX_CATEGORY

_BETWEEN = re.compile(r"[,;|\n]")


class CategoryError(ValueError):
    pass


def parse_categories(written: Iterable[str]) -> list[str]:
    """Each text may hold several. None is given twice, and "travel" is "Travel"."""
    found: dict[str, str] = {}
    for part in _BETWEEN.split(",".join(written).replace("\0", "")):
        # Dots alone say nothing, and a browser would take them out of the category's address.
        if (label := " ".join(part.split())).strip("."):
            found.setdefault(label.casefold(), label[0].upper() + label[1:] if label.islower() else label)
    if len(found) > MAX_CATEGORIES:
        raise CategoryError(f"A name can be in at most {MAX_CATEGORIES} categories.")
    if any(len(label) > MAX_CATEGORY for label in found.values()):
        raise CategoryError(f"A category has at most {MAX_CATEGORY} characters.")
    return list(found.values())
