import secrets
from typing import Any

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser

from config.owners import make_owner


class Command(BaseCommand):
    help = "Make an address an owner of the shop and print its new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--reset-totp", action="store_true", help="Also forget a lost authenticator.")

    def handle(self, *, email: str, reset_totp: bool, **options: Any) -> None:
        password = secrets.token_urlsafe(18)
        try:
            owner = make_owner(email, password)
        except ValidationError as error:
            raise CommandError(f"{email!r} is not an e-mail address. {error.messages[0]}") from error
        if reset_totp:
            Authenticator.objects.filter(user=owner).delete()
        self.stdout.write(
            f"Sign in at {settings.SITE_URL}/admin/\nE-mail:   {owner.email}\nPassword: {password}"
        )
