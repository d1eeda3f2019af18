from sandbox.http import Refusal, error


class StripeRefusal(Refusal):
    """Stripe would not do this. The API answers with it; the Python controls raise it."""

    def __init__(self, message: str, status: int = 400, **details: str) -> None:
        super().__init__(error(status, message, None, **details))
        self.message = message
