from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from catalog.models import Domain


class Enquiry(models.Model):
    """A visitor's question about a name. Nobody has checked that the address is theirs."""

    domain = models.ForeignKey(Domain, models.CASCADE, related_name="enquiries", verbose_name=_("name"))
    email = models.EmailField(_("e-mail"))
    message = models.TextField(_("message"), max_length=2000)
    created_at = models.DateTimeField(_("received"), default=timezone.now)
    answered = models.BooleanField(_("answered"), default=False)

    class Meta:
        verbose_name = _("enquiry")
        verbose_name_plural = _("enquiries")

    def __str__(self) -> str:
        return f"{self.email}: {self.domain}"
