"""The runbooks of cases about the shop itself and its accounts."""

from fulfillment.custody.accounts import ADDRESS_NOT_ALLOWED, NOT_ELIGIBLE
from orders.reasons import Reason
from reconciliation.admin.dossier import Dossier
from reconciliation.admin.runbooks.steps import If, Runbook


def _api_is_closed(dossier: Dossier) -> bool:
    return dossier.case is not None and dossier.case.evidence.get("status") == NOT_ELIGIBLE


def _address_is_refused(dossier: Dossier) -> bool:
    return dossier.case is not None and dossier.case.evidence.get("status") == ADDRESS_NOT_ALLOWED


RUNBOOKS: dict[str, Runbook] = {
    Reason.REGISTRAR_ACCOUNT: (
        "A registrar refuses the account's key. Hand-overs from that account are waiting.",
        If(_api_is_closed, "The registrar has closed its API to this account. Ask it for access."),
        If(_address_is_refused, "Add this server's public address to the API's allow-list there."),
        If(
            lambda dossier: not _api_is_closed(dossier) and not _address_is_refused(dossier),
            "Make a new key at the registrar, and enter it under Registrar accounts.",
        ),
        "Use Test connection under Registrar accounts. When it passes, this case closes by itself.",
        "If you can get no key, open each order that waits and choose Continue manually.",
    ),
    Reason.NAMES_WITHHELD: (
        "A check at your registrars or the registries took names off sale that could not be handed over.",
        "Find them under Domains, by the status Withheld. Each gives its reason.",
        "A name comes back by itself once it is renewed or in the account again. Mark any that you sold.",
        "Then dismiss the case.",
    ),
    Reason.NAMESERVERS_FAILED: (
        "You asked for nameservers to be changed or put back, and the registrar has not shown that it did.",
        "Find the names under Domains, with the DNS filter: “Nameservers: not changed” and “cannot tell”.",
        "Mend the cause and choose the action again. This case closes by itself once all are done.",
        "Or change them at the registrar, and dismiss the case.",
    ),
    Reason.JOB_FAILED: (
        "Background work was refused for good or kept failing, and the shop has stopped trying.",
        "Mend the cause. The log has the details, under the task's key.",
        "Then try it again, which is safe.",
        If("drop_job", "An e-mail or an export that can never succeed may be dropped instead."),
    ),
    Reason.MAIL_REFUSED: (
        "The mail server refuses the staff's own mail, or the codes that buyers need to sign in.",
        "Check EMAIL_URL, and that the contact address under Settings may send through that server.",
        "Run “domainseal doctor” to try it. The case closes when the next such message is taken.",
    ),
    Reason.SECRETS_UNREADABLE: (
        "No key in DOMAINSEAL_ENCRYPTION_KEYS reads these secrets. Until one does, no code is shown.",
        "Add the key that the shop had before to the end of that list, and restart every process.",
        If("new_code", "If that key is lost, issue a new code for this order."),
        "If it is lost, also enter each registrar's credentials again, and reset staff's authenticators.",
        "Then run “domainseal rotate_keys --old-key-is-lost”, and change each code that it names.",
    ),
    Reason.EXPORT_UNKNOWN: (
        "An analytics event got no answer, and is now too old for the receiver to recognise a repeat.",
        "Look for the event's id at the receiver.",
        "If it is missing, send it again. If it is there, dismiss the case.",
    ),
    Reason.RESTORED: (
        "The database was restored from a backup, which knows nothing of later codes, pushes and refunds.",
        "Check with Stripe, and look at the name at the registrar.",
        If(
            "confirm_complete",
            "If the buyer has it, confirm the transfer complete. If it is on its way, wait for it.",
        ),
        "If it is unlocked and the timeline shows no code, one may be out. Change it and lock the name.",
        "If nothing happened beyond what the timeline shows, say so, and the sale goes on.",
        If("end_lease", "If your mail shows that this lease has ended since the backup, end it again first."),
    ),
    Reason.PAYOUT_UNEXPLAINED: (
        "A payout is not the sum of its lines at Stripe, or a line differs from the shop's records.",
        "Find it under Payouts, and compare its page with the payout in Stripe's dashboard.",
        "If a line differs, check its payment with Stripe. The case closes once everything agrees.",
        "If the sum is off, ask Stripe. Once you can account for the difference, dismiss the case.",
    ),
    Reason.AUDIT: (
        "Records break one of the shop's rules, or differ from Stripe's in a way that it cannot repair.",
        "If a name could be lost, pause releases on the home page.",
        "Have the cause found and mended, then dismiss the case.",
    ),
}
