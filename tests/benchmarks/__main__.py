"""`make bench`. Settings are read once, so the environment is made before anything of the shop loads."""

import argparse
import os
import signal
import sys
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from config.local.ports import LOOPBACK, require_free

PARTS = ("memory", "acknowledge", "confirm", "latency", "pages", "reports", "import", "export", "ledger")
PARTS += ("zones", "erase", "audit", "reconcile", "claim", "hanging", "catalogue", "landers")
SHOP_SETTINGS = ("DOMAINSEAL_", "STRIPE_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "SITE_URL", "SECRET_KEY")


def parse_options():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description="Measure the shop.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--scale", type=float, default=1, help="a fraction of every size, from 0.1 to 1")
    parser.add_argument("--rounds", type=int, default=5, help="runs behind each median (default: 5)")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep logs and data here, and reuse the data"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if not 0.1 <= options.scale <= 1 or options.rounds < 1:
        parser.error("--scale runs from 0.1 to 1, and --rounds from 1")
    options.parts = [part for part in PARTS if part in (options.parts or PARTS)]
    return options


def main():
    options = parse_options()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    # Not /tmp, which is often in memory and would make every fsync free.
    place = nullcontext(options.keep) if options.keep else TemporaryDirectory(prefix="bench-", dir="/var/tmp")
    with place as folder:
        for name in [name for name in os.environ if name.startswith(SHOP_SETTINGS)]:
            del os.environ[name]
        os.environ.update(
            DJANGO_SETTINGS_MODULE="config.settings",
            DOMAINSEAL_DATA_DIR=str(folder),
            DOMAINSEAL_LOG_LEVEL="ERROR",
            DOMAINSEAL_API_RATE="100000/min",  # Queries are counted in this process.
            STRIPE_API_BASE=f"http://{LOOPBACK}:{require_free(LOOPBACK, 0)}",
            STRIPE_SECRET_KEY="sk_test_" + "benchmark" * 3,
            STRIPE_WEBHOOK_SECRET="whsec_benchmark",
        )
        django.setup()
        import_module("tests.benchmarks.run").run(options)


if __name__ == "__main__":
    main()
