"""Bringing a folder of zone files into line with the catalogue, a batch of names at a time."""

import fcntl
import os
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from django.db.models import QuerySet

from catalog.models import Domain, DomainQuerySet
from fulfillment.dns import target
from fulfillment.dns.zones import MARK, Parked, zone_of

BATCH, SUFFIX = 2000, ".zone"
_LONGEST_READ = 20_000
_SERIAL = re.compile(r" SOA \S+ \S+ (\d{1,10}) ")
_FILE_NAME = re.compile(r"[a-z0-9.-]+\.zone")


def export_zones(folder: Path) -> Counter[str]:
    """Counts the files that were `written`, `unchanged` and `removed`, and `yours`, which it left alone."""
    folder.mkdir(parents=True, exist_ok=True)
    domains, addresses = Domain.objects.exclude(name__in=target.names_in_use()), target.address_records()
    with _alone_in(folder):
        done = Counter(_write(folder, parked, addresses) for parked in _each(domains))
        done["removed"] = _remove_others(folder, domains)
    return done


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _each(domains: DomainQuerySet) -> Iterator[Parked]:
    rows: QuerySet[Domain, tuple[str, ...]] = (
        domains.with_hold().order_by("name").values_list(*Parked._fields)
    )
    last = ""
    while batch := list(map(Parked._make, rows.filter(name__gt=last)[:BATCH])):
        yield from batch
        last = batch[-1].name


def _write(folder: Path, parked: Parked, addresses: list[tuple[str, str]]) -> str:
    file = folder / f"{parked.name}{SUFFIX}"
    old = _our_text(file)
    if old is None:
        return "yours"
    serial = int(found[1]) if (found := _SERIAL.search(old)) else 0
    if old == zone_of(parked, addresses, serial):
        return "unchanged"
    draft = folder / ".domainseal-draft"
    draft.write_text(zone_of(parked, addresses, max(serial + 1, int(time.time())) % 2**32))
    draft.chmod(0o644)
    draft.replace(file)
    return "written"


def _our_text(file: Path) -> str | None:
    """None if the file is somebody else's. An empty one is what a power cut leaves of ours."""
    if file.is_symlink() or (file.exists() and not file.is_file()):
        return None
    try:
        with file.open(encoding="ascii", errors="replace") as opened:
            text = opened.read(_LONGEST_READ)
    except FileNotFoundError:
        return ""
    return text if text.startswith(MARK) or not text else None


def _remove_others(folder: Path, domains: DomainQuerySet) -> int:
    removed = 0
    with os.scandir(folder) as entries:
        names = (entry.name.removesuffix(SUFFIX) for entry in entries if _FILE_NAME.fullmatch(entry.name))
        while batch := set(islice(names, BATCH)):
            for name in batch - set(domains.named(batch).values_list("name", flat=True)):
                if _our_text(file := folder / f"{name}{SUFFIX}"):
                    file.unlink()
                    removed += 1
    return removed
