from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that was acted on, and the redirect that answered it. What was typed is kept as a digest."""

    key_digest = models.TextField(primary_key=True)
    content = models.TextField()
    browser = models.TextField()
    # Its address and cookies, which may hold a private link or a session. Only the form's key opens it.
    answer = models.BinaryField()
    answered_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key_digest
