"""What the cases about other marketplaces say."""

from orders.reasons import Reason
from reconciliation.admin.runbooks.steps import Runbook

RUNBOOKS: dict[str, Runbook] = {
    Reason.DELIST: (
        "This name is sold or promised to a buyer, but another marketplace may still sell it.",
        "Take it off sale at that marketplace. Note its prices first, in case the sale falls through.",
        "If it has sold there, record that on the name's page. That stops the sale here.",
        "Then dismiss this case.",
        "At a connected marketplace the shop keeps trying, and the name's page says what fails.",
    ),
    Reason.RELIST: (
        "A sale fell through, so the name can go back on sale at this marketplace.",
        "List it there again, then dismiss this case.",
        "At a connected marketplace the shop keeps trying, and the name's page says what fails.",
    ),
    Reason.SALE_UNKNOWN: (
        "A buyer is waiting for this name, and a marketplace that could have sold it does not answer.",
        "The case closes by itself when it answers. To go on sooner, sign in there and look at the name.",
        "If it has sold there, record that on the name's page. That stops the sale here.",
        "If it has not, take it off sale there and dismiss this case. That lets the name be released.",
    ),
    Reason.SOLD_TWICE: (
        "A marketplace reports a sale of a name that had already been sold.",
        "Ask that marketplace to cancel its sale, since you cannot deliver the name. Then dismiss this case.",
    ),
    Reason.SALE_CANCELLED: (
        "A marketplace has cancelled its sale. The name is still marked as sold here.",
        "If it is still in your registrar account, list it again on its page. Then dismiss this case.",
    ),
    Reason.MARKETPLACE_FAILS: (
        "A marketplace refuses the key, or has failed for an hour. Meanwhile the shop may miss a sale there.",
        "Open Marketplaces to see the error. If the key is refused, enter a new one.",
        "The case closes by itself when the marketplace answers again.",
    ),
}
