from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def one_moment() -> Iterator[None]:
    """Let several queries see the same data, so that a sale in between cannot make the figures disagree."""
    with transaction.atomic():
        with connection.cursor() as cursor:
            # Compiling these queries takes PostgreSQL longer than running them.
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL jit = off")
        yield
