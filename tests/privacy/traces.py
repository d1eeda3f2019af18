"""Searching everything that the database holds, as somebody with a dump and the keys could."""

import re

from django.contrib.sessions.models import Session
from django.db import connection

from core import encryption


def _contents():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT whole::text FROM "{table}" whole')
            text = "\n".join(row for (row,) in cursor.fetchall())
            tokens = filter(encryption.can_read, re.findall(r"gAAAA[\w=-]+", text))
            yield table, "\n".join([text, *map(encryption.decrypt, tokens)])
    yield "django_session", str([session.get_decoded() for session in Session.objects.all()])


def tables_with(*traces):
    return {table for table, text in _contents() if any(each.lower() in text.lower() for each in traces)}
