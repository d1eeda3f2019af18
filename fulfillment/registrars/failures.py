from django.utils.translation import gettext_noop as _

from orders.messages import MessageKind


class Failure(MessageKind):
    """Why a call to a registrar failed. Only `registrar_says` is in the registrar's own words."""

    WITH_REASON = "with_reason", _("%(problem)s It said: “%(registrar_says)s”")
    ANSWERED = "answered", _("The registrar answered %(http_status)s.")
    UNAUTHORIZED = (
        "unauthorized",
        _("The registrar answered %(http_status)s. The key is wrong, revoked or lacks a permission."),
    )
    RATE_LIMITED = "rate_limited", _("The registrar asks for a wait of %(seconds)s s.")
    UNREACHABLE = "unreachable", _("The registrar could not be reached (%(error)s).")
    NO_REPLY = "no_reply", _("The registrar's reply did not arrive (%(error)s).")
    UNREADABLE_REPLY = "unreadable_reply", _("The registrar's reply could not be read.")
    STRAY_404 = "stray_404", _("The registrar answered 404, but not about this name.")
    NO_CODE = "no_code", _("The registrar's reply holds no code.")
    PAGES_STALL = "pages_stall", _("The registrar's pages do not advance.")
    PAGES_MISCOUNTED = "pages_miscounted", _("The registrar's pages do not add up to its total.")
    LISTED_TWICE = "listed_twice", _("The registrar listed a name twice.")
    LIST_INCOMPLETE = (
        "list_incomplete",
        _("The registrar's list leaves out a name that is still in the account."),
    )
    CREDENTIAL_MISSING = "credential_missing", _("The account has no %(field)s.")
    CREDENTIALS_UNREADABLE = (
        "credentials_unreadable",
        _("No configured encryption key can read the account's credentials."),
    )
    LIVE_ACCOUNT = "live_account", _("%(account)s is a live account, and the shop is in test mode.")
    TEST_ACCOUNT = "test_account", _("%(account)s is a test account, and the shop is in live mode.")
    NO_TEST_SERVICE = "no_test_service", _("%(registrar)s has no test service, and the shop is in test mode.")
    NO_ACCOUNT = "no_account", _("This name is handed over by hand.")
    GIVES_NO_CODES = "gives_no_codes", _("%(registrar)s does not give codes by API.")
    DOES_NOT_PUSH = "does_not_push", _("%(registrar)s does not push by API.")
    DOES_NOT_LOCK = "does_not_lock", _("%(registrar)s does not lock or unlock by API.")
    ONLY_THE_CODE = "only_the_code", _("Only the code. The shop takes care of the lock.")
    NO_NAMESERVERS = "no_nameservers", _("No nameservers were given.")
    ERROR_NUMBER = "error_number", _("The registrar answered with the error %(number)s.")
    NOT_CARRIED_OUT = "not_carried_out", _("The registrar answered that it did not make the change.")
    ADDRESS_NOT_ALLOWED = (
        "address_not_allowed",
        _("The registrar takes calls only from addresses that you have listed, and the shop's is not one."),
    )
    ADDRESS_SEEN = "address_seen", _("%(problem)s The call came from %(address)s.")
    NOT_OPTED_IN = (
        "not_opted_in",
        _("Porkbun does not let this key manage the name. Switch on API access for the name there."),
    )
    LIVE_KEY = "live_key", _("%(account)s has a live key, and the shop is in test mode.")
    TEST_KEY = "test_key", _("%(account)s has a sandbox key, and the shop is in live mode.")
    SYNC_PAUSED = (
        "sync_paused",
        _("The registrar asks for a pause. The sync will go on by itself from where it stopped."),
    )
    GODADDY_LACKS_NAME = "godaddy_lacks_name", _("GoDaddy does not hold this name.")
    GODADDY_SMALL_ACCOUNT = (
        "godaddy_small_account",
        _(
            "GoDaddy knows the key, but denies it access (403). It is reported to open its API only to "
            "accounts with ten or more names, or with a Discount Domain Club plan. "
            "For a smaller account, a new key will not help."
        ),
    )
    NAMECOM_EXPIRED = "namecom_expired", _("Name.com does not update an expired name.")
