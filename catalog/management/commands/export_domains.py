import io
import sys
from typing import Any

from django.core.management.base import BaseCommand

from catalog.models import Domain
from catalog.portfolio.export import export_csv


class Command(BaseCommand):
    help = "Write every name as CSV on standard output, in a form that import_domains reads back."

    def handle(self, *args: Any, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")  # the same bytes in any locale
        for chunk in export_csv(Domain.objects.all()):
            self.stdout.write(chunk, ending="")
