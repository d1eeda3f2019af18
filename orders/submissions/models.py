from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that was acted on, and the redirect that answered it. What was typed is kept as a digest."""

    key = models.UUIDField(primary_key=True)
    content = models.TextField()
    browser = models.TextField()
    location = models.TextField()
    # They carry the message for the next page, and after a sign-in the session.
    cookies = models.JSONField()
    answered_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.key)
