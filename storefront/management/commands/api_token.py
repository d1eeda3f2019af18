from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.people import user_for
from storefront.models.tokens import ApiToken


class Command(BaseCommand):
    help = "Create the user if needed and print a new API token. It is shown only this once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--staff", action="store_true", help="let the token read the staff endpoints too")

    def handle(self, *args: Any, email: str, staff: bool, **options: Any) -> None:
        try:
            user = user_for(email)
        except ValidationError as error:
            raise CommandError(f"{email!r} is not an e-mail address. {error.messages[0]}") from error
        if not user.is_active:
            raise CommandError(f"{user.email} is deactivated, so a token would not work.")
        self.stdout.write(ApiToken.issue(user, staff=staff))
