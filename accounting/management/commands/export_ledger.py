import io
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from accounting.ledger.files import FILES, csv_lines
from accounting.ledger.months import parse_month


class Command(BaseCommand):
    help = "Write a month's movements of money as CSV on standard output. This closes a month that has ended."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--month", required=True, metavar="YYYY-MM", help="In the shop's time zone.")
        parser.add_argument(
            "--output", type=Path, metavar="FILE", help="A .csv, a .xlsx, or a .zip with invoices."
        )

    def handle(self, *args: Any, month: str, output: Path | None, **options: Any) -> None:
        try:
            first_day = parse_month(month)
        except ValueError as error:
            raise CommandError(str(error)) from None
        if output is None:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", newline="")  # the same bytes in any locale
            for line in csv_lines(first_day):
                self.stdout.write(line, ending="")
        elif chunks_of := FILES.get(output.suffix.lower().removeprefix(".")):
            try:
                with output.open("wb") as file:
                    file.writelines(chunks_of(first_day))
            except OSError as error:
                raise CommandError(f"{output} could not be written: {error.strerror}.") from None
        else:
            raise CommandError("The file's name must end in .csv, .xlsx or .zip.")
