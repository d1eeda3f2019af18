"""Choosing ports to listen on."""

import argparse
import socket

from config.local.programs import ServiceError

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000


def port(text: str) -> int:
    if not 0 < int(text) < 2**16:
        raise ValueError(text)
    return int(text)


def add_port_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=port, default=DEFAULT_PORT, help="The shop's port (default: %(default)s)."
    )


def require_free(host: str, number: int) -> int:
    """Return the port, or any free one for 0. Granian alone would silently share a port with another shop."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, number), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise ServiceError(
            f"Cannot listen on {host}:{number}: {error.strerror}. Try another --port."
        ) from None
