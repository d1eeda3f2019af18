import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class ApiToken(models.Model):
    """A key to the API. Only its hash is kept; 256 random bits need no salt or slow hash."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens", verbose_name=_("user")
    )
    digest = models.TextField(unique=True)
    last_four = models.CharField(_("ends in"), max_length=4)
    # A right of the token: it opens no page of the admin. It is taken away when its user leaves the staff.
    staff = models.BooleanField(_("reads staff endpoints"), default=False)
    # An owner's rights in the API. The token is revoked when its user stops being an owner or staff.
    manage = models.BooleanField("changes the shop", default=False, db_default=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    revoked_at = models.DateTimeField(_("revoked"), null=True)

    class Meta:
        default_permissions = ("view",)
        permissions = (("revoke_apitoken", "Can revoke an API token"),)
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return f"…{self.last_four}"

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()

    @classmethod
    def issue(cls, user: User, *, staff: bool = False, manage: bool = False) -> str:
        """Make a token and give its secret, which cannot be had again."""
        secret = f"dst_{secrets.token_hex(32)}"
        cls.objects.create(
            user=user,
            digest=cls.digest_of(secret),
            last_four=secret[-4:],
            staff=staff or manage,
            manage=manage,
        )
        return secret
