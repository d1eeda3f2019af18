from django.conf import settings
from django.db import models
from django.utils import timezone

from catalog.models import Domain


class Watch(models.Model):
    """A signed-in visitor's wish for one mail if a reserved name comes back on sale."""

    domain = models.ForeignKey(Domain, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="watches")
    language = models.CharField(max_length=10)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = (
            models.UniqueConstraint(fields=["domain", "user"], name="one_watch_per_name_and_user"),
        )

    def __str__(self) -> str:
        return str(self.domain)
