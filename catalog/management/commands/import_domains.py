import io
import sys
from argparse import ArgumentParser
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from rich.console import Console
from rich.progress import Progress

from catalog.portfolio.apply import StalePlan, apply_plan
from catalog.portfolio.columns import Column, ColumnError
from catalog.portfolio.entries import Options, parse_choice
from catalog.portfolio.headings import FIELDS
from catalog.portfolio.plan import Outcome, Plan, make_plan
from catalog.portfolio.report import detail, summary
from catalog.portfolio.statuses import MEANINGS
from catalog.portfolio.tables import FileError
from core.money import CURRENCIES

_PLAIN_OPTIONS = ["currency", "account", "decimal_mark", "date_order", "encoding"]


class Command(BaseCommand):
    help = "Add or update listings from a CSV or XLSX file, and say what became of each row."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--currency", type=str.upper, choices=CURRENCIES, metavar="CODE", help="for prices that name none"
        )
        parser.add_argument("--account", metavar="NAME", help="registrar account, for rows that name none")
        parser.add_argument("--decimal-mark", choices=[".", ","], metavar="MARK", help="a point or a comma")
        parser.add_argument("--date-order", choices=["dmy", "mdy"], help="for dates such as 02/04/2027")
        parser.add_argument("--encoding", help="of a CSV file that is not UTF-8, such as cp1250")
        parser.add_argument(
            "--column",
            action="append",
            metavar="COLUMN=FIELD",
            help=f"what the column with this heading or number holds: {', '.join(FIELDS)}; can be repeated",
        )
        parser.add_argument(
            "--status",
            action="append",
            metavar="WORD=MEANING",
            help=f"what a status word means: {', '.join(MEANINGS)}; can be repeated",
        )
        parser.add_argument("--dry-run", action="store_true", help="report, but change nothing")

    def handle(self, *args: Any, file: Path, dry_run: bool, **given: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        options = Options(
            **{name: given[name] or "" for name in _PLAIN_OPTIONS},
            columns=_choices(given["column"], FIELDS),
            statuses=_choices(given["status"], MEANINGS),
        )
        console = Console(stderr=True, quiet=given["verbosity"] == 0)
        try:
            with file.open("rb") as content, Progress(console=console, redirect_stdout=False) as bars:
                reading = bars.add_task("Reading", total=None)
                plan = make_plan(
                    content, options, lambda done, total: bars.update(reading, completed=done, total=total)
                )
                bars.update(reading, completed=1, total=1)
                if not dry_run:
                    saving = bars.add_task("Saving", total=None)
                    apply_plan(
                        plan,
                        "import_domains",
                        lambda done, total: bars.update(saving, completed=done, total=total),
                    )
                    bars.update(saving, completed=1, total=1)
        except ColumnError as error:
            raise CommandError(_printable(f"{error} {_how_to_choose(error.columns)}")) from error
        except (OSError, FileError, StalePlan) as error:
            raise CommandError(error) from error
        self._report(plan, given["verbosity"])
        self.stdout.write(f"{summary(plan)}.{' This was a dry run: nothing was saved.' if dry_run else ''}")
        if not any(line.outcome != Outcome.SKIPPED or line.name.ending for line in plan.lines):
            raise CommandError("No row could be read. See --help for stating the currency and formats.")

    def _report(self, plan: Plan, verbosity: int) -> None:
        # Skipped rows come last, where they are still on the screen after a long file.
        shown = [Outcome.UNCHANGED, Outcome.ADDED, Outcome.CHANGED, Outcome.SKIPPED]
        for outcome in {0: shown[-1:], 1: shown[1:]}.get(verbosity, shown):
            for line in plan.having(outcome):
                self._say(f"Row {line.row}: {outcome.value} {line.name.unicode}: {detail(line)}")
        for note in plan.notes:
            self._say(note)
        if unknown := [f"“{word.written[:50]}”" for word in plan.words if not word.meaning]:
            self._say(f"Unknown words: {', '.join(unknown)}.")
            self._say(f"Say what each means with --status WORD={'|'.join(MEANINGS)}.")

    def _say(self, text: str) -> None:
        self.stdout.write(_printable(text).removesuffix(": "))


def _choices(given: Iterable[str] | None, allowed: Collection[str]) -> dict[str, str]:
    try:
        return dict(parse_choice(text, allowed) for text in given or [])
    except ValueError as error:
        raise CommandError(error) from error


def _how_to_choose(columns: list[Column]) -> str:
    listed = ", ".join(f"{column.number} {column.heading[:40]}".strip() for column in columns[:50])
    return f"Use --column, as in --column 1=domain --column 2=price. The columns are: {listed}."


def _printable(text: str) -> str:
    """A file's text must not be able to steer the terminal."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)
