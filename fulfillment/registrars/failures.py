from orders.messages import MessageKind


class Failure(MessageKind):
    """Why a call to a registrar failed. Only `registrar_says` is in the registrar's own words."""

    WITH_REASON = "with_reason", "%(problem)s It said: “%(registrar_says)s”"
    ANSWERED = "answered", "The registrar answered %(http_status)s."
    UNAUTHORIZED = (
        "unauthorized",
        "The registrar answered %(http_status)s. The key is wrong, revoked or lacks a permission.",
    )
    RATE_LIMITED = "rate_limited", "The registrar asks for a wait of %(seconds)s s."
    UNREACHABLE = "unreachable", "The registrar could not be reached (%(error)s)."
    NO_REPLY = "no_reply", "The registrar's reply did not arrive (%(error)s)."
    UNREADABLE_REPLY = "unreadable_reply", "The registrar's reply could not be read."
    STRAY_404 = "stray_404", "The registrar answered 404, but not about this name."
    NO_CODE = "no_code", "The registrar's reply holds no code."
    PAGES_STALL = "pages_stall", "The registrar's pages do not advance."
    PAGES_MISCOUNTED = "pages_miscounted", "The registrar's pages do not add up to its total."
    LISTED_TWICE = "listed_twice", "The registrar listed a name twice."
    LIST_INCOMPLETE = (
        "list_incomplete",
        "The registrar's list leaves out a name that is still in the account.",
    )
    CREDENTIAL_MISSING = "credential_missing", "The account has no %(field)s."
    CREDENTIALS_UNREADABLE = (
        "credentials_unreadable",
        "No configured encryption key can read the account's credentials.",
    )
    LIVE_ACCOUNT = "live_account", "%(account)s is a live account, and the shop is in test mode."
    TEST_ACCOUNT = "test_account", "%(account)s is a test account, and the shop is in live mode."
    NO_TEST_SERVICE = "no_test_service", "%(registrar)s has no test service, and the shop is in test mode."
    NO_ACCOUNT = "no_account", "This name is handed over by hand."
    GIVES_NO_CODES = "gives_no_codes", "%(registrar)s does not give codes by API."
    DOES_NOT_PUSH = "does_not_push", "%(registrar)s does not push by API."
    DOES_NOT_LOCK = "does_not_lock", "%(registrar)s does not lock or unlock by API."
    ONLY_THE_CODE = "only_the_code", "Only the code. The shop takes care of the lock."
    NO_NAMESERVERS = "no_nameservers", "No nameservers were given."
    ERROR_NUMBER = "error_number", "The registrar answered with the error %(number)s."
    NOT_CARRIED_OUT = "not_carried_out", "The registrar answered that it did not make the change."
    ADDRESS_NOT_ALLOWED = (
        "address_not_allowed",
        "The registrar takes calls only from addresses that you have listed, and the shop's is not one.",
    )
    ADDRESS_SEEN = "address_seen", "%(problem)s The call came from %(address)s."
    NOT_OPTED_IN = (
        "not_opted_in",
        "Porkbun does not let this key manage the name. Switch on API access for the name there.",
    )
    LIVE_KEY = "live_key", "%(account)s has a live key, and the shop is in test mode."
    TEST_KEY = "test_key", "%(account)s has a sandbox key, and the shop is in live mode."
    SYNC_PAUSED = (
        "sync_paused",
        "The registrar asks for a pause. The sync will go on by itself from where it stopped.",
    )
    GODADDY_LACKS_NAME = "godaddy_lacks_name", "GoDaddy does not hold this name."
    GODADDY_SMALL_ACCOUNT = (
        "godaddy_small_account",
        (
            "GoDaddy knows the key, but denies it access (403). It is reported to open its API only to "
            "accounts with ten or more names, or with a Discount Domain Club plan. "
            "For a smaller account, a new key will not help."
        ),
    )
    NAMECOM_EXPIRED = "namecom_expired", "Name.com does not update an expired name."
