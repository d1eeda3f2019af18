"""Working out, row by row, what a file would do to the catalogue. Nothing is written here."""

import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import IO, Any, NamedTuple

from django.conf import settings
from django.db.models import F, Func, QuerySet, TextChoices, TextField, Value

from catalog.amounts import LIMITS, AmountError, amounts_after
from catalog.availability import end_of_margin
from catalog.models import Domain, DomainQuerySet, Hold, RegistrarAccount, StatusReason
from catalog.names import Name
from catalog.portfolio.columns import Column
from catalog.portfolio.entries import EntryReader, Options
from catalog.portfolio.extras import Extras
from catalog.portfolio.file_types import read_tables
from catalog.portfolio.header_row import find_portfolio
from catalog.portfolio.statuses import IF_NEW, Word
from catalog.portfolio.tables import FileError
from catalog.status import NO_SALE
from core.money import Money

BATCH = 5000
NO_OPTIONS = Options()
_WISHES = {Domain.Status.LISTED.value: False, Domain.Status.UNLISTED.value: True}
_ALREADY_SOLD = "Already sold."
_SALE_AMOUNTS = ("sale_price_minor", "commission_minor", "sale_currency")
Progress = Callable[[int, int], object]
"""Called now and then with the work done and the work in all."""


class Outcome(TextChoices):
    ADDED = "added", "added"
    CHANGED = "changed", "changed"
    UNCHANGED = "unchanged", "unchanged"
    SKIPPED = "skipped", "skipped"


class DomainValues(NamedTuple):
    """The part of a Domain that a file can set, in values that JSON can hold."""

    price_minor: int | None = None
    currency: str = ""
    status: str = Domain.Status.LISTED.value
    status_note: str = ""
    hidden: bool = False
    description: str = ""
    registrar: str = ""
    expires_on: str | None = None
    transfer_locked_until: str | None = None
    account: str | None = None
    # A stored preview gives these by position, so new ones go last.
    min_offer_minor: int | None = None
    floor_minor: int | None = None
    offer_currency: str = ""
    featured: bool = False
    categories: str = ""
    cost_minor: int | None = None
    cost_currency: str = ""
    bought_on: str | None = None
    sale_price_minor: int | None = None
    commission_minor: int | None = None
    sale_currency: str = ""
    venue: str = ""
    sold_on: str | None = None
    max_lease_months: int | None = None

    @property
    def price(self) -> Money | None:
        return None if self.price_minor is None else Money(self.price_minor, self.currency)


class Line(NamedTuple):
    row: int
    name: Name
    outcome: str
    reason: str = ""
    before: DomainValues = DomainValues()
    after: DomainValues = DomainValues()
    # Why a new name is withheld or sold, if the file is our own export.
    status_reason: str = ""


@dataclass(frozen=True)
class Plan:
    lines: list[Line]
    notes: list[str]
    # How the file was read, for the seller to correct. A preview stored by 0.1.0 has none of these.
    options: Options = NO_OPTIONS
    columns: Sequence[Column] = ()
    words: Sequence[Word] = ()

    @property
    def counts(self) -> Counter[str]:
        return Counter(line.outcome for line in self.lines)

    def having(self, outcome: str) -> list[Line]:
        return [line for line in self.lines if line.outcome == outcome]

    def dump(self) -> bytes:
        parts = [self.lines, self.notes, asdict(self.options), self.columns, self.words]
        return zlib.compress(json.dumps(parts).encode(), level=1)

    @classmethod
    def load(cls, dumped: bytes) -> "Plan":
        rows, notes, *how_read = json.loads(zlib.decompress(dumped))
        lines = [
            Line(row, Name(*name), outcome, reason, DomainValues(*before), DomainValues(*after), *why)
            for row, name, outcome, reason, before, after, *why in rows
        ]
        options, columns, words = how_read or ({}, [], [])
        return cls(lines, notes, Options(**options), [*map(Column._make, columns)], [*map(Word._make, words)])


class _Entry(NamedTuple):
    row: int
    name: Name
    stated: dict[str, Any]


def make_plan(file: IO[bytes], options: Options, progress: Progress = lambda done, total: None) -> Plan:
    accounts = set(RegistrarAccount.objects.values_list("name", flat=True))
    if options.account and options.account not in accounts:
        raise FileError(f"There is no registrar account named “{options.account}”.")
    portfolio = find_portfolio(read_tables(file, options.encoding), options.columns)
    reader = EntryReader(portfolio, options, accounts, live=settings.LIVE)
    entries, lines = _read(reader, lambda done: progress(done, portfolio.table.size))
    remarks: list[tuple[int, str]] = []
    for batch in batches(entries):
        existing = stored_values(Domain.objects.named(entry.name.ascii for entry in batch))
        held = holds(Domain.objects.named(existing))
        sold_here = _sold_here(existing)
        for entry in batch:
            name = entry.name.ascii
            if (status := entry.stated.pop(IF_NEW, None)) and name not in existing:
                entry.stated["status"] = status
            extras = entry.stated.pop("extras", None)
            line = _compare(entry, existing.get(name), held.get(name))
            if extras or line.after.offer_currency:
                extras = extras or Extras({}, [])
                line = _with_extras(line, entry, existing.get(name), extras, name in sold_here)
                remarks += [(entry.row, remark) for remark in extras.remarks[:1]]
            lines.append(line)
    if not lines:
        raise FileError("The file has a header but no names.")
    lines.sort(key=lambda line: line.row)
    return Plan(
        lines,
        [*_notes(reader, remarks), *_expiry_note(lines)],
        options,
        portfolio.layout.columns,
        reader.statuses.words,
    )


def _notes(reader: EntryReader, remarks: list[tuple[int, str]]) -> Iterator[str]:
    if note := reader.portfolio.table.note:
        yield note
    yield from reader.conventions.notes
    if remarks:
        yield f"Rows with a value left out: {len(remarks):,}. In row {remarks[0][0]}: {remarks[0][1]}"
    if "price" not in reader.layout.indexes:
        yield "No price column was found, so new names are “price on request”."
    if ignored := reader.layout.ignored:
        yield f"Columns not read: {', '.join(label[:40] for label in ignored)}."


def _expiry_note(lines: list[Line]) -> Iterator[str]:
    """The mail that warns of an expiry comes too late for a name that is already within the margin."""
    last_day = end_of_margin().isoformat()
    late = [
        line
        for line in lines
        if line.after.status in Domain.ON_OFFER and (day := line.after.expires_on) and day <= last_day
    ]
    if late:
        yield (
            f"Names that cannot be bought, because they expire by {last_day}: {len(late):,}. The first is "
            f"{late[0].name.unicode}, in row {late[0].row}. Each goes on sale once the shop sees it renewed."
        )


def batches(items: list[Any]) -> Iterator[list[Any]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def stored_values(domains: QuerySet[Domain]) -> dict[str, DomainValues]:
    joined = Func("categories", Value(", "), function="array_to_string", output_field=TextField())
    as_text: dict[str, Any] = {"account": F("account__name"), "categories": joined}
    rows = domains.values_list("name", *(as_text.get(field, field) for field in DomainValues._fields))
    return {
        name: DomainValues._make(value.isoformat() if isinstance(value, date) else value for value in values)
        for name, *values in rows
    }


def holds(domains: DomainQuerySet) -> dict[str, str | None]:
    return dict(domains.held().with_hold().values_list("name", F("hold")))


def _sold_here(existing: dict[str, DomainValues]) -> set[str]:
    sold = Domain.objects.named(name for name in existing if existing[name].status == Domain.Status.SOLD)
    return set(sold.exclude(status_reason=StatusReason.SOLD_ELSEWHERE).values_list("name", flat=True))


def objection_of(hold: str | None, before: DomainValues, after: DomainValues) -> str:
    """Why the order that holds the name forbids the change. Its price is sealed and cannot be touched."""
    if hold and before.account != after.account:
        return "An order or an accepted offer holds this name, so its account cannot change."
    if hold == Hold.PAID and after.status not in (before.status, *Domain.ON_OFFER):
        return "A buyer has paid for this name here. Only its own page can stop that sale."
    return ""


def _read(reader: EntryReader, progress: Callable[[int], object]) -> tuple[list[_Entry], list[Line]]:
    by_name: dict[str, list[_Entry]] = {}
    skipped = []
    for row, cells in reader.portfolio.rows():
        if row % BATCH == 0:
            progress(row)
        try:
            entry = _Entry(row, *reader.read(cells))
        except ValueError as error:
            written = reader.written_name(cells)[:80]
            skipped.append(Line(row, Name(written, written, "", 0), Outcome.SKIPPED, str(error)))
        else:
            by_name.setdefault(entry.name.ascii, []).append(entry)
    entries = []
    for first, *repeats in by_name.values():
        if differing := next((entry for entry in repeats if entry.stated != first.stated), None):
            reason = f"Rows {first.row} and {differing.row} disagree about this name. Keep one."
            skipped += [Line(entry.row, entry.name, Outcome.SKIPPED, reason) for entry in [first, *repeats]]
            continue
        entries.append(first)
        for entry in repeats:
            skipped.append(Line(entry.row, entry.name, Outcome.SKIPPED, f"Repeats row {first.row}."))
    return entries, skipped


def _compare(entry: _Entry, before: DomainValues | None, hold: str | None) -> Line:
    row, name, stated = entry
    status_reason = stated.pop("status_reason", "")
    if before is None:
        return Line(row, name, Outcome.ADDED, after=DomainValues(**stated), status_reason=status_reason)
    after, reason = before._replace(**stated), ""
    if before.status == Domain.Status.SOLD and (after != before or "status" not in stated):
        return Line(row, name, Outcome.SKIPPED, _ALREADY_SOLD)
    if before.status == Domain.Status.WITHHELD and after.status != Domain.Status.SOLD:
        hidden = _WISHES.get(stated.get("status", ""), after.hidden)
        after = after._replace(status=before.status, status_note=before.status_note, hidden=hidden)
        reason = "It stays withheld."
    if after == before:
        return Line(row, name, Outcome.UNCHANGED, reason)
    if objection := objection_of(hold, before, after):
        return Line(row, name, Outcome.SKIPPED, objection)
    if hold == Hold.RESERVED and before.status in Domain.ON_OFFER and after.status not in Domain.ON_OFFER:
        reason = "Its unpaid order or accepted offer is cancelled."
    if after.status != before.status and "status_note" not in stated:
        after = after._replace(status_note="")  # it explained the old status
    return Line(row, name, Outcome.CHANGED, reason, before, after)


def _with_extras(
    line: Line, entry: _Entry, stored: DomainValues | None, extras: Extras, sold_here: bool
) -> Line:
    """The line once the row's extras are in it. Those that do not fit join the remarks."""
    before = stored or DomainValues()
    # A sold name's listing is closed, but its books are not.
    is_closed = before.status == Domain.Status.SOLD and line.outcome == Outcome.SKIPPED
    if line.outcome == Outcome.SKIPPED and not (is_closed and before._replace(**entry.stated) == before):
        extras.remarks.clear()
        return line
    after = line.after if line.outcome in (Outcome.ADDED, Outcome.CHANGED) else before
    values = dict(extras.values)
    if after.status != Domain.Status.SOLD or sold_here:
        values = {field: value for field, value in values.items() if field not in NO_SALE}
    limits, sale = _take(values, *LIMITS, "currency"), _take(values, *_SALE_AMOUNTS)
    price = _take(dict(entry.stated), "price_minor", "currency")
    try:
        amounts = _fitted(before._asdict() | values, price, limits, "The limits were", extras.remarks)
    except AmountError as error:
        return Line(line.row, line.name, Outcome.SKIPPED, str(error))
    if sale:
        amounts = _fitted(amounts, {}, sale, "The sale's amounts were", extras.remarks)
    after = after._replace(**values | amounts)
    if stored and after == stored:
        return line._replace(reason=" ".join([line.reason, *extras.remarks]).strip())
    reason = " ".join(["" if is_closed else line.reason, *extras.remarks]).strip()
    outcome = Outcome.CHANGED if stored else Outcome.ADDED
    return line._replace(outcome=outcome, reason=reason, before=before, after=after)


def _take(values: dict[str, Any], *fields: str) -> dict[str, Any]:
    return {field: values.pop(field) for field in fields if field in values}


def _fitted(
    stored: dict[str, Any], needed: dict[str, Any], optional: dict[str, Any], subject: str, remarks: list[str]
) -> dict[str, Any]:
    try:
        return amounts_after(stored, needed | optional)
    except AmountError as error:
        amounts = amounts_after(stored, needed)
        remarks.append(f"{subject} not set: {error}")
        return amounts
