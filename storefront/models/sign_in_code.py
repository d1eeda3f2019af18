from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models


class SignInCode(models.Model):
    """A code that was mailed. It stays for an hour, since it counts against its mailbox."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="sign_in_codes")
    mailbox = models.TextField(db_index=True)
    digest = models.TextField()
    # Who asked. A shared code has no browser: it works in any.
    browser = models.TextField()
    network = models.TextField()
    # Digests, so that a double tap on a mistyped code costs one try.
    wrong_guesses = ArrayField(models.TextField(), default=list)
    sent_at = models.DateTimeField(db_index=True)
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.mailbox
