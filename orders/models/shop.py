from uuid import uuid4

import pgtrigger
from django.db import models


class Shop(models.Model):
    """The one row that ties this database to a Stripe account and a mode."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    # Goes into Stripe's metadata, and tells our payments from other integrations' on the account.
    uuid = models.UUIDField(default=uuid4)
    stripe_account = models.TextField()
    livemode = models.BooleanField()
    # The key last seen to belong to the account, so that a restart does not need Stripe to be up.
    key_digest = models.TextField()
    releases_paused = models.BooleanField(default=False)

    class Meta:
        constraints = (models.CheckConstraint(condition=models.Q(id=1), name="one_shop"),)
        triggers = (
            pgtrigger.ReadOnly(name="stamp_is_final", fields=["uuid", "stripe_account", "livemode"]),
            pgtrigger.Protect(name="stamp_is_kept", operation=pgtrigger.Delete),
        )

    def __str__(self) -> str:
        return self.stripe_account
