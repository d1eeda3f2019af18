from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, CommandParser

from config import database, process_types, stored_secrets
from config.local.ports import LOOPBACK, add_port_option, require_free
from config.supervisor import Supervisor
from core.outbox.queues import Queue
from payments.stripe.account import stamp_database


class Command(BaseCommand):
    help = "Migrate, then run and supervise the web server, the workers and beat."

    def add_arguments(self, parser: CommandParser) -> None:
        add_port_option(parser)
        parser.add_argument("--host", default=LOOPBACK, help="The address to listen on (default: loopback).")
        parser.add_argument("--web-workers", type=int, choices=range(1, 65), default=2, metavar="N")
        parser.add_argument(
            "--only",
            nargs="+",
            choices=[*process_types.NAMES, "workers"],
            default=process_types.NAMES,
            metavar="PART",
            help=f"Run only these: {', '.join(process_types.NAMES)}, or workers for all four queues.",
        )

    def handle(self, *, host: str, port: int, web_workers: int, only: list[str], **options: Any) -> None:
        self._require_stripe()
        chosen = {*only, *(Queue if "workers" in only else ())}
        if "web" in chosen:
            require_free(host, port)
        database.migrate_in_a_child()
        stamp_database()
        if settings.DATA_FOLDER.path.exists():
            settings.DATA_FOLDER.shop_marker.touch()
            if "web" in chosen:
                settings.DATA_FOLDER.web_port.write_text(str(port))
        mode = "live" if settings.LIVE else "test"
        self.stdout.write(f"Serving {settings.SITE_URL} in {mode} mode.")
        if not User.objects.filter(is_superuser=True, is_active=True).exists():
            self.stdout.write("The shop has no owner yet. Run: domainseal create_owner YOUR_EMAIL")
        if unreadable := stored_secrets.report_unreadable():
            # It serves all the same: payments must still be recorded, and a lost key is mended in the admin.
            self.stdout.write(
                f"DOMAINSEAL_ENCRYPTION_KEYS cannot decrypt {len(unreadable)} stored secrets, such as that "
                f"of {unreadable[0]}. Add the earlier key to that list, and restart."
            )
        self.stdout.flush()
        with Supervisor() as supervisor:
            for name, run in process_types.load(host, port, web_workers).items():
                if name in chosen:
                    supervisor.start(name, run)
            supervisor.run()

    def _require_stripe(self) -> None:
        if settings.DATA_FOLDER.demo_settings.exists():
            raise CommandError("DOMAINSEAL_DATA_DIR names a demo's folder. Unset it, or choose another.")
        if not settings.STRIPE_SECRET_KEY:
            raise CommandError(
                "STRIPE_SECRET_KEY is not set. To try the shop without Stripe: domainseal demo"
            )
        if not settings.STRIPE_WEBHOOK_SECRETS:
            raise CommandError(
                "STRIPE_WEBHOOK_SECRET is not set. Run `domainseal connect`, which prints it, or for a local "
                "address the `stripe listen` line that does."
            )
