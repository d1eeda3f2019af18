from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from storefront.models.tokens import ApiToken
from storefront.tokens import holder


class Command(BaseCommand):
    help = "Create the user if needed and print a new API token. It is shown only this once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--staff", action="store_true", help="let the token read the staff endpoints too")
        parser.add_argument(
            "--manage", action="store_true", help="let it also change names, links, tokens and settings"
        )

    def handle(self, *args: Any, email: str, staff: bool, manage: bool, **options: Any) -> None:
        try:
            user = holder(email)
        except ValidationError as error:
            raise CommandError(error.messages[0]) from error
        self.stdout.write(ApiToken.issue(user, staff=staff, manage=manage))
