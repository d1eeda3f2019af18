from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from payments.stripe import gateway
from payments.stripe.webhooks import round_trip
from payments.stripe.webhooks.connecting import CannotConnect, connect


class Command(BaseCommand):
    help = "Create the webhook endpoint at Stripe and print its secret, or mend it. It is safe to repeat."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--wait",
            type=int,
            default=round_trip.USUAL_WAIT,
            metavar="SECONDS",
            help="How long to wait for an event from a replacement (default: %(default)s).",
        )

    def handle(self, *, wait: int, **options: Any) -> None:
        if not settings.STRIPE_SECRET_KEY:
            raise CommandError("STRIPE_SECRET_KEY is not set.")
        try:
            for line in connect(wait):
                self.stdout.write(line)
                self.stdout.flush()
        except CannotConnect as problem:
            raise CommandError(problem) from None
        except gateway.StripeDenied as denial:
            raise CommandError(f"{denial}\nUse a key that may write webhook endpoints.") from None
        except (gateway.StripeUnavailable, gateway.StripeRefused) as error:
            raise CommandError(f"{error}\nIt is safe to run this again.") from None
