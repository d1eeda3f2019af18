"""Another marketplace, at which some of the names are for sale too. It sells whenever it can."""

from fulfillment.marketplaces import sync
from tests.faults.simulation.run import NAMES, one_of
from tests.fulfillment.marketplaces.stories import connect

KEY = "afternic"
LISTED = [name for name, held in NAMES.items() if not held.get("manual")]


def begin(run, dice):
    for name in LISTED:
        run.rival.add(KEY, name)
    sync.sync_now(connect(KEY))
    run.work()
    if dice.random() < 0.5:  # So that paid names stay on sale there.
        trouble(run, dice, "deaf")


def sell(run, dice):
    ours = [name for name in LISTED if run.registry[name].account == "seller"]
    name = one_of(dice, [name for name in ours if run.rival.is_on_sale(KEY, name)])
    run.note("the rival sells", name)
    run.rival.sell(KEY, name)
    run.reached["a sale by the rival"] += 1


def has_sold(run, name):
    return any(deal.name == name for deal in run.rival.state.deals[KEY])


def trouble(run, dice, kind=None):
    kind = kind or dice.choice(["deaf", "busy", "revoked"])
    run.note("the rival is", kind)
    getattr(run.rival.state, kind).add(KEY)


def mend(run, dice):
    run.note("the rival recovers")
    for kind in ("deaf", "busy", "revoked"):
        getattr(run.rival.state, kind).clear()


def watch(run, dice):
    run.note("the shop looks at the rival")
    sync.watch_marketplaces()


MOVES = {sell: 3, trouble: 2, mend: 2, watch: 3}
