"""Run the sandbox by itself, delivering webhooks as they arise."""

import argparse
import signal
import time
from pathlib import Path

from sandbox.clock import SharedClock
from sandbox.server import Sandbox

STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT}
SAVE_INTERVAL = 2


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sandbox", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="for HTTP, on loopback (default: any)")
    parser.add_argument("--smtp-port", type=int, default=0, help="for mail, on loopback (default: any)")
    parser.add_argument("--state", type=Path, required=True, help="the file that keeps it across restarts")
    parser.add_argument("--webhook-url", default="", help="an endpoint to begin with (default: none)")
    parser.add_argument("--webhook-secret", default="whsec_sandbox", help="its signing secret")
    parser.add_argument("--clock", type=Path, help="the file of a clock to keep and move (default: none)")
    options = parser.parse_args()

    if clock := options.clock and SharedClock(options.clock):
        clock.follow()
    try:
        sandbox = Sandbox(options.port, options.smtp_port, clock)
    except OSError as problem:
        parser.exit(
            1, f"The sandbox cannot listen on ports {options.port} and {options.smtp_port}: {problem}\n"
        )
    sandbox.stripe.webhook_url = options.webhook_url
    sandbox.stripe.webhook_secret = options.webhook_secret
    options.state.parent.mkdir(parents=True, exist_ok=True)
    if options.state.exists():
        sandbox.load(options.state)

    received: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, frame: received.append(number))
    with sandbox:
        sandbox.stripe.start_delivering()
        print(f"Sandbox at {sandbox.url} and {sandbox.mailbox.url}", flush=True)
        next_save = 0.0
        while not received:
            if time.monotonic() >= next_save:
                sandbox.requests.clear()  # Nobody can read the log here, and it would grow for ever.
                sandbox.save(options.state)
                next_save = time.monotonic() + SAVE_INTERVAL
            time.sleep(0.1)
    sandbox.save(options.state)


if __name__ == "__main__":
    main()
