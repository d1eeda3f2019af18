from django.conf import settings
from django.db import models
from django.utils import timezone


class Upload(models.Model):
    """A previewed import, kept in the database so that any web host can confirm it.

    It holds the planned changes only. The file, with whatever else its columns held, is never stored.
    """

    file_name = models.CharField(max_length=255)
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    plan = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.file_name
