"""One case for the seller's changes of nameservers that an account did not carry out.

An order that asked for a change follows it up itself.
"""

from django.db.models import Q, QuerySet

from catalog.models import Domain, RegistrarAccount
from fulfillment.dns.models import NameserverChange
from fulfillment.dns.nameservers import ours
from orders.cases import close_cases, open_case
from orders.models import ReviewCase
from orders.reasons import Reason, Resolution

State = NameserverChange.State
EXAMPLES = 20


def tell_staff(account: RegistrarAccount, tried: NameserverChange) -> None:
    """Only a new failure opens the case, so one that was dismissed stays so."""
    failed, subject = _failed(account), str(account)
    is_open = ReviewCase.objects.open().filter(reason=Reason.NAMESERVERS_FAILED, subject=subject).exists()
    if not (is_open or failed.filter(pk=tried.pk).exists()):
        return
    latest = list(failed.select_related("domain").order_by("-rest_until")[:EXAMPLES])
    if latest:
        examples = [{"name": change.domain.name, "problem": change.problem} for change in latest]
        evidence = {"count": failed.count(), "examples": examples}
        open_case(Reason.NAMESERVERS_FAILED, subject, evidence=evidence, waivable=False)
    elif not NameserverChange.objects.filter(account=account, order=None, state=State.WAITING).exists():
        close_cases(Reason.NAMESERVERS_FAILED, subject, Resolution.NO_LONGER_NEEDED)


def _failed(account: RegistrarAccount) -> QuerySet[NameserverChange]:
    """Nothing is amiss if a name was left alone because it has been bought."""
    refused = Q(state=State.REFUSED, domain__in=ours(Domain.objects.all()).values("pk"))
    return NameserverChange.objects.filter(refused | Q(state=State.UNKNOWN), account=account, order=None)
