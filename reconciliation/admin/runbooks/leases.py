"""What the cases of a lease mean, and what to do about them."""

from orders.reasons import Reason
from reconciliation.admin.runbooks.steps import Runbook

RUNBOOKS: dict[str, Runbook] = {
    Reason.LEASE_OVERDUE: (
        "The shop could not charge an instalment, and the buyer has not paid it after three mails.",
        "Write to the buyer. If they pay, this case closes by itself.",
        "To give them ten more days, dismiss the case.",
        "To get the name back, end the lease. You keep what was paid.",
    ),
    Reason.LEASED_NAME: (
        "You must keep a leased name until its last instalment. Nothing is charged while it is off sale.",
        "If it nears its expiry, renew it. For an account that is not connected, enter the new date too.",
        "If it is withheld by mistake, put that right on the name's page. This case then closes by itself.",
        "If the registrar does not answer, test the account's connection.",
        "If the name is lost, refund each instalment from the order's page.",
    ),
    Reason.NAMESERVERS_ASKED: (
        "The buyer wants to use the name during the lease. You stay its registrant, and answer for its use.",
        "If the name has DNSSEC, switch that off first, or it will stop resolving.",
        "If you trust the buyer and these nameservers, approve them. Otherwise decline.",
    ),
    Reason.NAMESERVERS_TO_SET: (
        "The nameservers are approved, and the shop cannot set them at the registrar.",
        "Copy the name's present nameservers into your note. You need them if the lease ends early.",
        "Set the buyer's at the registrar, then say so here.",
    ),
    Reason.NAMESERVERS_TO_RESTORE: (
        "The lease is over, and the name may still have the buyer's nameservers. It is not on sale yet.",
        "Put your own back at the registrar. They are in this case, or in a note in the timeline.",
        "If a backup was restored during the lease, the shop may have put back the buyer's. So look.",
        "Say so here, and the name goes back on sale.",
    ),
}
