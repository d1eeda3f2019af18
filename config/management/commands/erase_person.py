from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser

from orders.errors import Refusal
from orders.privacy import report
from orders.privacy.erasing import erase_person, preview


class Command(BaseCommand):
    help = "Erase a person's data, except what their orders still need, and say what was kept."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument(
            "--dry-run", action="store_true", help="Say what would happen, and erase nothing."
        )

    def handle(self, *, email: str, dry_run: bool, **options: Any) -> None:
        try:
            outcome = preview(email) if dry_run else erase_person(email)
        except ValidationError as error:
            raise CommandError(f"{email!r} is not an e-mail address. {error.messages[0]}") from error
        except Refusal as refusal:
            raise CommandError(str(refusal)) from refusal
        erased, kept = report.erased_in(outcome), report.kept_in(outcome)
        if not erased and not kept:
            self.stdout.write(f"The shop holds nothing about {email}.")
            return
        self._list("Would be erased" if dry_run else "Erased", erased)
        self._list("Would be kept" if dry_run else "Kept", kept)
        if outcome.kept and not dry_run:
            self.stdout.write("What is kept for an order is erased by itself when its time comes.")
        self._list("Beyond the shop's reach", list(report.OUT_OF_REACH))

    def _list(self, title: str, lines: list[str]) -> None:
        self.stdout.write("\n  ".join([f"{title}:", *(lines or ["Nothing."])]))
