"""Finds the buyer's strings: every marked one, in any file that is not known to be for staff alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from hashlib import sha256
from io import BytesIO
from pathlib import Path

from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation.template import templatize

ROOT = Path(__file__).parents[2]
NOT_THE_SHOP = {"build", "dist", "docs", "sandbox", "tests"}

# In a file that buyers share, leave a string for staff unmarked.
STAFF_ONLY = """
    */admin/* */admin.py */management/* */migrations/* config/* reconciliation/*
    accounting/api/* accounting/models.py accounting/reports/* catalog/portfolio/*
    orders/evidence_kinds.py orders/limits/models.py orders/models/history.py orders/reasons.py
    orders/resolution.py orders/timeline_kinds.py payments/decisions.py payments/refunds.py
    payments/stripe/gateway.py payments/wire/entries.py payments/wire/second_person.py
    payments/wire/statement_line.py storefront/models/enquiry.py storefront/models/tokens.py
    storefront/views/staff_sign_in.py templates/account/invitation.html templates/account/login.html
    templates/api/* templates/mail/bank_order.txt templates/mail/enquiry.txt templates/mail/invitation.txt
    templates/mail/lease_news.txt templates/mail/sale.txt
    templates/mail/staff/* templates/registration/* templates/storefront/link_made.html
""".split()  # noqa: SIM905

_FUNCTIONS = ("gettext", "ngettext", "pgettext", "npgettext")
MARKERS = DEFAULT_KEYWORDS | {"gettext_noop": None}
MARKERS |= {
    f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext", "npgettext")
}


@dataclass(frozen=True, order=True)
class String:
    english: tuple[str, ...]  # with its plural, if it has one
    context: str = ""
    file: str = field(default="", compare=False)

    @property
    def id(self):
        """As Babel has it."""
        return self.english if len(self.english) > 1 else self.english[0]

    @property
    def key(self):
        return sha256(repr((self.english, self.context)).encode()).hexdigest()[:6]


def buyers_strings(root=ROOT):
    """Each once, in the order of the source."""
    return list(dict.fromkeys(string for file in buyers_files(root) for string in _strings_in(file, root)))


def buyers_files(root=ROOT):
    folders = (each for each in root.iterdir() if each.name[0] != "." and each.name not in NOT_THE_SHOP)
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return sorted(
        file
        for file in files
        if (file.suffix == ".py" or "templates" in file.relative_to(root).parts)
        and not any(fnmatch(str(file.relative_to(root)), pattern) for pattern in STAFF_ONLY)
    )


def _strings_in(file, root) -> Iterator[String]:
    source = file.read_text()
    if file.suffix != ".py":
        # Django leaves the calls and blots out the rest, but not the indentation.
        source = re.sub(r"(?m)^[ \t]+", "", templatize(source))
    elif "gettext" not in source:
        return
    for _line, english, _comments, context in extract("python", BytesIO(source.encode()), MARKERS):
        forms = english if isinstance(english, tuple) else (english,)
        yield String(forms, context or "", str(file.relative_to(root)))
