from core.outbox.errors import Outage


class ProviderUnavailable(Outage):
    """No usable answer. A write may or may not have taken effect."""


class ProviderBusy(ProviderUnavailable):
    """This call did nothing, but an earlier one with the same key may still be running."""


class ProviderFailed(ProviderUnavailable):
    """It broke down while writing. The outcome is unknown, and repeating the call will not tell."""


class ProviderRefused(Exception):
    """A definite no. Nothing was done."""


class SendByHand(Exception):
    """The provider cannot make this refund. Staff send the money themselves, and record that."""
