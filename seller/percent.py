from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models


class PercentField(models.DecimalField):
    """A tax rate, which is read back without trailing zeros: 19, 8.1 or 14.975."""

    default_validators = [MinValueValidator(Decimal(0)), MaxValueValidator(Decimal(99))]

    def __init__(self, *args: Any, **options: Any) -> None:
        options.update(max_digits=5, decimal_places=3)
        super().__init__(*args, **options)

    def from_db_value(self, value: Decimal | None, *_context: object) -> Decimal | None:
        return None if value is None else Decimal(f"{value.normalize():f}")
