"""What a seller may choose for leases, in the settings and for one name."""

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models

LONGEST_LEASE = 60
HIGHEST_MARKUP = 100


def longest_term(months: int) -> None:
    if months and not 1 < months <= LONGEST_LEASE:
        raise ValidationError(f"Give 2 to {LONGEST_LEASE} months, or 0 for no lease.")


def markup_field(months: str, default: int) -> "models.PositiveSmallIntegerField[int, int]":
    return models.PositiveSmallIntegerField(
        f"markup for {months} months, in percent",
        default=default,
        validators=[MaxValueValidator(HIGHEST_MARKUP)],
    )
