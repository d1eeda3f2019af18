from allauth.core import ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from django.http import HttpRequest


def spend(request: HttpRequest, action: str) -> None:
    """Count one use against ACCOUNT_RATE_LIMITS, and answer 429 in the view's place when none is left."""
    if refusal := ratelimit.consume_or_429(request, action=action):
        raise ImmediateHttpResponse(refusal)
