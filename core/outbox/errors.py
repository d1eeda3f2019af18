"""The ways in which a job ends without being finished."""

from datetime import datetime


class Later(Exception):
    """Nothing is wrong: run the job again at this time."""

    def __init__(self, at: datetime) -> None:
        super().__init__(at.isoformat())
        self.at = at


class Outage(Exception):
    """Something outside is down. The job is retried with backoff for days. The text is shown to staff."""


class Hopeless(Exception):
    """Trying again would change nothing, so the job is given up at once. The text is shown to staff."""


class LeaseLost(Exception):
    """The worker outlived its lease, and the job now belongs to another."""
