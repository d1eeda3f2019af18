"""What happens to names at their registrars, and what the seller asks of those."""

from contextlib import suppress

from catalog.models import Domain, RegistrarAccount
from fulfillment.custody.accounts import check_connection
from fulfillment.custody.sync import sync_custody
from fulfillment.dns import nameservers
from fulfillment.registrars.base import RegistrarError
from orders.models import ReviewCase
from tests.faults.simulation.run import one_of


def trouble(run, dice):
    name, registry = dice.choice(list(run.names)), run.registry
    mishap, subject = dice.choice(
        [
            *[(registry.serve_stale, name)] * 2,
            (registry.change_code, name),
            (registry.fail_rdap, name),
            (registry.revoke, run.names[name]),
            (registry.throttle, run.names[name]),
        ]
    )
    run.note("registry:", mishap.__name__, subject)
    mishap(subject)


def lose_a_name(run, dice):
    lose(run, one_of(dice, [name for name in run.names if run.registry[name].account == "seller"]))


def lose(run, name):
    run.note("a stranger gets", name)
    run.registry.lose(name, "ionos")


def sync(run, dice):
    with run.trying("the shop reads its registrar accounts"):
        sync_custody()


def point_names_here(run, dice):
    run.note("the seller points the names at the shop")
    nameservers.change(Domain.objects.all(), ["ns1.shop.example", "ns2.shop.example"])


def put_nameservers_back(run, dice):
    run.note("the seller puts the nameservers back")
    nameservers.put_back(Domain.objects.all())


def mend(run, dice):
    """The registrars recover, and staff test each connection that was refused."""
    run.registry.mend()
    for case in ReviewCase.objects.open().filter(reason="registrar_account"):
        with run.trying("staff test the connection of", case.subject), suppress(RegistrarError):
            check_connection(RegistrarAccount.objects.get(registrar=case.evidence["registrar"]))


MOVES = {trouble: 6, lose_a_name: 1, sync: 2, point_names_here: 2, put_nameservers_back: 1, mend: 3}
