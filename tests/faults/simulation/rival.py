"""Other marketplaces, at which some of the names are for sale too. One of them sells whenever it can."""

from io import BytesIO

from fulfillment.marketplaces import files, sync
from fulfillment.marketplaces.models import Marketplace
from tests.faults.simulation.run import one_of
from tests.fulfillment.marketplaces.stories import connect

KEY = "afternic"
TROUBLES = ("deaf", "busy", "revoked")


def list_there(run, name):
    run.note(name, "is listed at the rival too")
    run.rival.add(KEY, name)
    sync.sync_now(connect(KEY))
    run.work()


def list_by_file(run, name):
    run.note(name, "is listed at a marketplace that is not connected")
    marketplace, _ = Marketplace.objects.get_or_create(name="Atom")
    files.import_listings(marketplace, BytesIO(f"Domain\n{name}\n".encode()))


def sell_a_name(run, dice):
    sell(run, one_of(dice, [name for name in run.names if run.rival.is_on_sale(KEY, name)]))


def sell(run, name):
    run.note("the rival sells", name)
    run.rival.sell(KEY, name)
    run.reached.add("a sale by the rival")


def cancel_a_sale(run, dice):
    deal = one_of(dice, [deal for deal in reversed(run.rival.state.deals[KEY]) if not deal.cancelled][:1])
    run.note("the rival cancels its sale of", deal.name)
    deal.cancelled = True


def has_sold(run, name):
    return any(deal.name == name and not deal.cancelled for deal in run.rival.state.deals[KEY])


def trouble(run, dice, kind=None):
    kind = kind or dice.choice(TROUBLES)
    run.note("the rival is", kind)
    getattr(run.rival.state, kind).add(KEY)


def mend(run, dice):
    for kind in TROUBLES:
        if troubled := getattr(run.rival.state, kind):
            run.note("the rival is no longer", kind)
            troubled.clear()


def watch(run, dice):
    if Marketplace.objects.exists():
        run.note("the shop looks at the rival")
        sync.watch_marketplaces()


MOVES = {sell_a_name: 3, cancel_a_sale: 1, trouble: 2, mend: 2, watch: 3}
