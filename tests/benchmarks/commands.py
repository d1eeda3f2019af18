"""The commands, each in a process of its own, at two sizes ten times apart."""

import csv
import json
import sys
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from django.conf import settings
from django.utils import timezone

from tests.benchmarks import databases, portfolio, processes, records
from tests.benchmarks.figures import FLAT, MOST_ROUNDS, Row, interleaved, linear, medians, require, seconds
from tests.benchmarks.history import History
from tests.benchmarks.stand_in import stripe

IMPORTED_ROWS = 100_000
_NAMES = "SELECT count(*) FROM catalog_domain"
_LAST_CLOSED = "SELECT max(month) FROM accounting_closedmonth"
_ISSUED = "SELECT count(*) FROM accounting_invoice WHERE date_trunc('month', issued_on) = %s"


def _timed(database, *arguments):
    """The command's seconds, its peak megabytes, and all that it printed."""
    result = settings.DATA_FOLDER.path / "timed.json"
    variables = processes.shop_variables(database) | {"DJANGO_SETTINGS_MODULE": "config.settings"}
    processes.finish(
        "command", [sys.executable, "-m", "tests.benchmarks.timed", result, *arguments], variables
    )
    return *json.loads(result.read_text()), processes.log_of("command").read_text()


def _growth(measure, rounds, run, options):
    shops = records.sizes(options.scale)
    samples = interleaved(min(rounds, options.rounds), *(partial(run, shop) for shop in shops))
    (small_time, small_peak), (time, peak) = (map(median, zip(*each, strict=True)) for each in samples)
    figure = f"{peak / small_peak:.2f}×: {peak:.0f} MB against {small_peak:.0f} MB"
    flat = Row(
        f"{measure}: memory", f"At most {FLAT}× the peak of a tenth", figure, peak <= FLAT * small_peak
    )
    return [linear(measure, small_time, time), flat]


def exporting(options):
    def export(shop):
        *figures, output = _timed(shop, "export_domains")
        require(output.count("\n") == 1 + shop.value(_NAMES), "rows are missing")
        return figures

    return _growth("`export_domains`", MOST_ROUNDS, export, options)


def ledger(options):
    def open_month(shop):
        *figures, output = _timed(shop, "export_ledger", "--month", f"{timezone.now():%Y-%m}")
        require(output.startswith("date,kind,"), "the ledger has no heading")
        return figures

    def closed_month(shop):
        month, file = shop.value(_LAST_CLOSED), settings.DATA_FOLDER.path / "ledger.zip"
        *figures, _ = _timed(shop, "export_ledger", "--month", f"{month:%Y-%m}", "--output", file)
        with ZipFile(file) as archive:
            require(len(archive.namelist()) == 2 + shop.value(_ISSUED, month), "invoices are missing")
        file.unlink()
        return figures

    return [
        *_growth("`export_ledger` of the open month", MOST_ROUNDS, open_month, options),
        *_growth("`export_ledger` of a closed month, with invoices", MOST_ROUNDS, closed_month, options),
    ]


def zones(options):
    def export(shop):
        with TemporaryDirectory(dir=settings.DATA_FOLDER.path) as folder:
            *figures, output = _timed(shop, "export_zones", folder)
        require(f"{shop.value(_NAMES):,} written" in output, f"zones are missing: {output}")
        return figures

    return _growth("`export_zones`", 1, export, options)


def erasing(options):
    def erase(shop):
        *figures, output = _timed(shop, "erase_person", "buyer100@example.com", "--dry-run")
        require("Would be erased" in output, f"the buyer was not found: {output}")
        return figures

    return _growth("`erase_person --dry-run`", MOST_ROUNDS, erase, options)


def audit(options):
    # It exits with an error if it finds anything.
    return _growth("`audit`", MOST_ROUNDS, lambda shop: _timed(shop, "audit")[:2], options)


def reconcile(options):
    def sweep(shop):
        with shop.connect() as session:
            # An earlier run would narrow the window of events.
            session.execute("TRUNCATE reconciliation_run CASCADE")
            stripe.history = History(session)
            try:
                *figures, output = _timed(shop, "reconcile")
            finally:
                stripe.history = None
        require("repaired 0, sent to review 0" in output, f"reconcile found differences:\n{output[-2000:]}")
        payments = shop.value("SELECT count(*) FROM payments_payment WHERE provider = 'stripe'")
        require(shop.value("SELECT read FROM reconciliation_run") > payments, "not every payment was read")
        return figures

    return _growth("`reconcile`", 1, sweep, options)


def importing(options):
    listings = list(portfolio.rows(int(IMPORTED_ROWS * options.scale)))
    count, tenth = len(listings), len(listings) // 10
    files = {size: _as_csv(listings[:size]) for size in (tenth, count)}
    with databases.temporary("import") as database, database.connect() as session:
        portfolio.copy_in(session, listings)
        with session.cursor().copy(f"COPY catalog_domain ({portfolio.COLUMNS}) TO STDOUT") as stored:
            ready = b"".join(stored)

        def into_empty(size, action):
            session.execute("SET client_min_messages = warning; TRUNCATE catalog_domain CASCADE; CHECKPOINT")
            taken = action()
            require(database.value(_NAMES) == size, "not every row was imported")
            return taken

        def plain_copy():
            with session.cursor().copy(f"COPY catalog_domain ({portfolio.COLUMNS}) FROM STDIN") as copy:
                copy.write(ready)

        command = [*processes.MANAGE, "import_domains", files[count]]
        copied, whole, small, large = medians(
            min(MOST_ROUNDS, options.rounds),
            lambda: into_empty(count, lambda: seconds(plain_copy)),
            lambda: into_empty(
                count,
                lambda: seconds(processes.finish, "command", command, processes.shop_variables(database)),
            ),
            lambda: into_empty(tenth, lambda: _timed(database, "import_domains", files[tenth])[0]),
            lambda: into_empty(count, lambda: _timed(database, "import_domains", files[count])[0]),
        )
    figure = f"{whole / copied:.1f}×: {whole:.1f} s against {copied:.1f} s"
    measure = f"`import_domains` of {count:,} rows"
    against_copy = Row(
        f"{measure}, start-up included", "Within 5× a plain `COPY`", figure, whole <= 5 * copied
    )
    return [against_copy, linear(measure, small, large)]


def _as_csv(listings):
    file = settings.DATA_FOLDER.path / f"portfolio-{len(listings)}.csv"
    with file.open("w", encoding="utf-8", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(["domain", "price", "currency", "description", "registrar", "expires_on"])
        for _name, shown, _ending, _length, minor, currency, *rest in listings:
            writer.writerow([shown, minor and f"{minor / 100:.2f}", currency, *rest[:3]])
    return file
