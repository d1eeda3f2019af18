from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from django.http import HttpRequest

from orders.limits import hits
from orders.limits.models import Limit
from orders.people import mailbox_of, network_of


def spend(request: HttpRequest, action: str) -> None:
    """Count one use against ACCOUNT_RATE_LIMITS, and answer 429 in the view's place when none is left."""
    user = request.user
    who = mailbox_of(user.get_username()) if user.is_authenticated else network_behind(request)
    if refusal := ratelimit.consume_or_429(request, action=action, key=who):
        hits.note(Limit.PAGE_RATE, who)
        raise ImmediateHttpResponse(refusal)


def network_behind(request: HttpRequest) -> str:
    return network_of(get_adapter().get_client_ip(request), whole_site=True)
