"""What the shop remembers between its looks at registrars and registries. All of it can be learnt again."""

from django.db import models

from catalog.models import Domain, RegistrarAccount
from catalog.names import parse_name


class KeptPage(models.Model):
    """What a sync had read when the registrar asked for a pause."""

    account = models.ForeignKey(RegistrarAccount, models.CASCADE, related_name="+")
    place = models.TextField()
    content = models.JSONField()
    began_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=["account", "place"], name="page_is_kept_once"),)

    def __str__(self) -> str:
        return f"{self.account}: {self.place}"


class FoundName(models.Model):
    """A name that the last sync found in an account and not in the catalogue."""

    account = models.ForeignKey(RegistrarAccount, models.CASCADE, related_name="+")
    name = models.TextField(db_collation="C")
    expires_on = models.DateField(null=True)
    transfer_locked_until = models.DateField(null=True)
    transfer_protected = models.BooleanField()

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=["account", "name"], name="name_is_found_once"),)

    def __str__(self) -> str:
        return parse_name(self.name, allow_reserved=True).unicode


class RegistryLook(models.Model):
    """The last look at the registry's record of a name that is in no connected account."""

    domain = models.OneToOneField(Domain, models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField(db_index=True)
    # A `Registration`, from the last look that got an answer.
    registration = models.JSONField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.domain} at {self.at}"


class ExpiryWarning(models.Model):
    """The seller has been told of this expiry."""

    domain = models.OneToOneField(Domain, models.CASCADE, primary_key=True, related_name="+")
    expires_on = models.DateField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.domain} expires on {self.expires_on}"
