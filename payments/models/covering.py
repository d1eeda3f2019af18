from django.db import models
from django.db.models import F, Q


class ForInstalments(models.Model):
    """Belongs to one instalment of its order, by number, or to all from there on if it pays the rest off."""

    instalment = models.PositiveSmallIntegerField(default=1, db_default=1)
    last_instalment = models.PositiveSmallIntegerField(default=1, db_default=1)

    class Meta:
        abstract = True

    @property
    def covers(self) -> range:
        return range(self.instalment, self.last_instalment + 1)

    def overlaps(self, numbers: range) -> bool:
        return not set(self.covers).isdisjoint(numbers)


COVERS_SOMETHING = Q(instalment__gt=0, last_instalment__gte=F("instalment"))
