from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from accounting.invoices.numbering import begin_new_series
from payments.stripe import gateway
from payments.stripe.account import stamp_database
from reconciliation.models import Run
from reconciliation.sweep.runs import advance, rewind, start_sweep
from reconciliation.wording import say

# Workers leave the run to this command at first, and finish it if the command is killed.
HEAD_START = timedelta(minutes=10)


class Command(BaseCommand):
    help = "Compare the shop's records with Stripe's now. Repairs what is safe, and opens cases for the rest."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--after-restore",
            action="store_true",
            help="first stop every order that may have been handed over since the backup; run before serve",
        )

    def handle(self, *args: Any, after_restore: bool, verbosity: int, **options: Any) -> None:
        self.console = Console(stderr=True, quiet=verbosity == 0)
        began = timezone.now()
        if after_restore:
            begin_new_series()
            run = self._start(Run.Kind.RESTORE)
            # An unfinished run may have come out of the backup itself.
            rewind(run)
            # Stopping orders needs no Stripe, so it is done even if Stripe cannot be reached.
            first_stage = run.stage
            while run.stage == first_stage:
                advance(run)
            stamp_database()
            self._finish(run)
            return
        stamp_database()
        run = self._start(Run.Kind.FULL)
        self._finish(run)
        if run.started_at < began:
            # Lists go from new to old, so a resumed run has not seen what came after its start.
            self._finish(self._start(Run.Kind.RECENT))

    def _start(self, kind: Run.Kind) -> Run:
        return start_sweep("command", kind, due_at=timezone.now() + HEAD_START)

    def _finish(self, run: Run) -> None:
        columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
        try:
            with Progress(*columns, console=self.console, transient=True, redirect_stdout=False) as progress:
                task = progress.add_task("", total=None)
                while not run.finished_at:
                    progress.update(
                        task, description=f"{run.get_stage_display().capitalize()}: {_counts(run)}"
                    )
                    advance(run)
        except (gateway.StripeUnavailable, gateway.StripeRefused) as error:
            raise CommandError(
                f"{run} is incomplete: it stopped at {run.get_stage_display()}. {error} "
                "Run the command again to go on."
            ) from None
        finally:
            for finding in run.findings.iterator():
                self.stdout.write(f"{finding.get_result_display()}: {finding.subject}: {say(finding.what)}")
        self.stdout.write(f"{run}: {run.outcome.label.lower()}. {_counts(run).capitalize()}.")


def _counts(run: Run) -> str:
    return f"read {run.read}, repaired {run.repaired}, sent to review {run.flagged}"
