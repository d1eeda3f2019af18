from django.core.exceptions import ValidationError
from django.db import models


class Logo(models.Model):
    """Earlier ones are kept, for the history and for pages and link previews that still name them."""

    digest = models.CharField(primary_key=True, max_length=64)
    png = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest


def kept_logo(digest: str) -> None:
    if not (digest.isalnum() and Logo.objects.filter(digest=digest).exists()):
        raise ValidationError("Upload the logo again.")
