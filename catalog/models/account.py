import json

from django.db import models

from core import encryption


class HasCredentials(models.Model):
    encrypted_credentials = models.TextField(blank=True, editable=False)

    class Meta:
        abstract = True

    @property
    def credentials(self) -> dict[str, str]:
        if not self.encrypted_credentials:
            return {}
        return dict(json.loads(encryption.decrypt(self.encrypted_credentials)))

    @credentials.setter
    def credentials(self, values: dict[str, str]) -> None:
        self.encrypted_credentials = encryption.encrypt(json.dumps(values))


class RegistrarAccount(HasCredentials):
    """The seller's account at a registrar that the shop can reach by API."""

    name = models.SlugField("name", unique=True)
    registrar = models.CharField("registrar", max_length=40)
    live = models.BooleanField("live", default=False)
    synced_at = models.DateTimeField("last synced", null=True, blank=True)
    sync_error = models.TextField("sync error", blank=True)

    class Meta:
        ordering = ("name",)
        verbose_name = "registrar account"
        verbose_name_plural = "registrar accounts"

    def __str__(self) -> str:
        return self.name
