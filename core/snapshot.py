"""Several queries that see the same data, so that a sale in between cannot make them disagree."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from django.db import connection, transaction
from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


@contextmanager
def one_moment() -> Iterator[None]:
    with transaction.atomic():
        with connection.cursor() as cursor:
            # Compiling a report's queries takes PostgreSQL longer than running them.
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL jit = off")
        yield


class OneMomentQuerySet(QuerySet[M]):
    """Reads rows and what is prefetched for them at one moment. Inside a transaction, locks must do that."""

    def _fetch_all(self) -> None:
        will_prefetch = self._result_cache is None and self._prefetch_related_lookups  # type: ignore[attr-defined]
        with one_moment() if will_prefetch and not connection.in_atomic_block else nullcontext():
            super()._fetch_all()
