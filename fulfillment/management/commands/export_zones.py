from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from fulfillment.dns.zone_folder import export_zones


class Command(BaseCommand):
    help = "Write a DNS zone for each name, which points it at the shop. Run it again to update them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "folder", metavar="FOLDER", type=Path, help="It gets one NAME.zone for each name."
        )

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        if not (settings.LANDER_ADDRESSES and settings.NAMESERVERS):
            raise CommandError("Set DOMAINSEAL_LANDER_ADDRESSES and DOMAINSEAL_NAMESERVERS first.")
        try:
            done = export_zones(folder)
        except OSError as error:
            raise CommandError(f"The zones in {folder} could not be written: {error.strerror}.") from None
        counts = [f"{done[what]:,} {what}" for what in ("written", "unchanged", "removed")]
        yours = f" Your own files, left as they are: {done['yours']:,}." if done["yours"] else ""
        self.stdout.write(f"Zones: {', '.join(counts)}.{yours}")
