"""Handing a message to the mail server, and telling a final refusal from trouble that passes."""

import re
import smtplib

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils.text import Truncator

from core import bulkhead
from core.outbox.errors import Hopeless, Outage

LONGEST_REPLY = 300
# Permanent by their number, but about our login and not the message, which goes once that is mended.
ABOUT_THE_LOGIN = {530, 534, 535, 538}
# RFC 3463: a bad destination, or trouble with its mailbox. Servers also refuse senders at this step.
ABOUT_THE_RECIPIENT = re.compile(rb"5\.(1\.([0-6]|10)|2\.\d+)\b")


class MailRefused(Hopeless):
    pass


class RecipientRefused(MailRefused):
    pass


class LoginRefused(Outage):
    pass


def deliver(message: EmailMessage) -> None:
    """Raises `MailRefused` or `Outage`, with the server's own words if it had any."""
    try:
        with bulkhead.calling("The mail server"):
            message.send()
    except smtplib.SMTPRecipientsRefused as error:
        # The mildest answer decides: if one recipient may take it later, it is sent again.
        address, (code, reply) = min(error.recipients.items(), key=lambda refusal: refusal[1])
        kind = RecipientRefused if ABOUT_THE_RECIPIENT.match(reply) else MailRefused
        raise _failure(kind, f"mail to {address}", code, reply) from None
    except smtplib.SMTPSenderRefused as error:
        raise _failure(MailRefused, f"mail from {error.sender}", error.smtp_code, error.smtp_error) from None
    except smtplib.SMTPDataError as error:
        raise _failure(MailRefused, "the message", error.smtp_code, error.smtp_error) from None
    except smtplib.SMTPResponseException as error:
        raise _failure(LoginRefused, "our connection", error.smtp_code, error.smtp_error) from None
    except OSError as error:
        raise Outage(f"The mail server did not take the message ({type(error).__name__}).") from error


def _failure(if_permanent: type[Exception], what: str, code: int, reply: bytes | str) -> Exception:
    words = reply if isinstance(reply, str) else reply.decode(errors="replace")
    if settings.EMAIL_HOST_PASSWORD:
        words = words.replace(settings.EMAIL_HOST_PASSWORD, "[hidden]")
    words = Truncator(" ".join(words.replace("\0", "").split())).chars(LONGEST_REPLY)
    kind = LoginRefused if code in ABOUT_THE_LOGIN else if_permanent if code >= 500 else Outage
    return kind(f"The mail server refused {what}: {code} {words}")
