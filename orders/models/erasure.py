from django.conf import settings
from django.db import models


class Erasure(models.Model):
    """A person was erased. Until it is finished, a daily job erases what had to be kept for a while."""

    account = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+"
    )
    # It covers the orders that were placed by then.
    asked_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Erasure of account {self.pk}"
