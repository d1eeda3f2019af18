"""Run the chosen parts, and print one Markdown table."""

import os
import platform
import time
from contextlib import ExitStack

from config.local.services import LocalServices
from tests.benchmarks import (
    catalogue,
    claiming,
    commands,
    databases,
    hanging,
    landers,
    memory,
    pages,
    webhooks,
)
from tests.benchmarks.figures import say
from tests.benchmarks.stand_in import stripe

PARTS = {
    "acknowledge": webhooks.acknowledge,
    "confirm": webhooks.confirm,
    "latency": webhooks.latency,
    "pages": pages.pages,
    "catalogue": catalogue.catalogue,
    "landers": landers.landers,
    "reports": pages.reports,
    "import": commands.importing,
    "export": commands.exporting,
    "ledger": commands.ledger,
    "zones": commands.zones,
    "erase": commands.erasing,
    "audit": commands.audit,
    "reconcile": commands.reconcile,
    "claim": claiming.claim,
    "hanging": hanging.hanging,
}


def run(options):
    began, rows = time.monotonic(), []
    with ExitStack() as stack:
        stack.enter_context(stripe.serving())
        if "memory" in options.parts:
            # Before our own PostgreSQL starts, which would take a share of the pages that are counted.
            say("memory")
            rows += _announced(memory.idle(options))
        stack.enter_context(LocalServices.from_settings().running())
        postgres = databases.prepare()
        for name in filter(PARTS.get, options.parts):
            say(f"{name} (after {time.monotonic() - began:.0f} s)")
            rows += _announced(PARTS[name](options))
    print("\n| Measure | Target | Figure | Result |\n|---|---|---|---|")
    for row in rows:
        print(f"| {row.measure} | {row.target} | {row.figure} | {'met' if row.met else '**missed**'} |")
    print(
        f"\n{len(os.sched_getaffinity(0))} cores ({platform.machine()}), Python {platform.python_version()}, "
        f"PostgreSQL {postgres}; scale {options.scale:g}, {options.rounds} rounds, "
        f"{(time.monotonic() - began) / 60:.1f} minutes."
    )


def _announced(rows):
    """At once, so that a run which is cut short still shows what it has measured."""
    for row in rows:
        say(f"  {row.measure}: {row.figure}")
    return rows
