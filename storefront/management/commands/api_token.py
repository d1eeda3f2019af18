from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.validators import validate_email

from orders.people import user_for
from storefront.models.tokens import ApiToken

LONGEST_USER_NAME = 150


class Command(BaseCommand):
    help = "Create the user if needed and print a new API token. It is shown only this once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--staff", action="store_true", help="let the token read the staff endpoints too")

    def handle(self, *args: Any, email: str, staff: bool, **options: Any) -> None:
        try:
            validate_email(email.strip())
        except ValidationError as error:
            raise CommandError(f"{email!r} is not an e-mail address.") from error
        if len(email) > LONGEST_USER_NAME:
            raise CommandError(f"An address may have at most {LONGEST_USER_NAME} characters.")
        user = user_for(email)
        if not user.is_active:
            raise CommandError(f"{user.email} is deactivated, so a token would not work.")
        self.stdout.write(ApiToken.issue(user, staff=staff))
