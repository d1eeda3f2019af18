"""Every side and size has a database of its own, in one private PostgreSQL."""

from contextlib import contextmanager
from dataclasses import dataclass

import psycopg
from django.conf import settings
from django.db import connection

from config import database
from payments.stripe.account import stamp_database
from tests.benchmarks.figures import require, say

EMPTY_SHOP = "domainseal"


@dataclass(frozen=True)
class Database:
    name: str

    @property
    def url(self):
        return f"postgres://domainseal@/{self.name}?host={settings.DATA_FOLDER.sockets}"

    def connect(self):
        return psycopg.connect(self.url, autocommit=True)

    def run(self, sql, *parameters):
        with self.connect() as session:
            session.execute(sql, parameters or None)

    def value(self, sql, *parameters):
        with self.connect() as session:
            return session.execute(sql, parameters or None).fetchone()[0]

    @contextmanager
    def in_django(self):
        """Point this process's own ORM at it."""
        connection.close()
        connection.settings_dict["NAME"] = self.name
        try:
            yield
        finally:
            connection.close()


SERVER = Database("postgres")


def prepare():
    """Make the empty shop that the others are copies of, and give PostgreSQL's version."""
    for setting in ("fsync", "synchronous_commit"):
        require(SERVER.value(f"SHOW {setting}") == "on", f"{setting} is off")
    with Database(EMPTY_SHOP).in_django():
        database.migrate()
        stamp_database()
    return SERVER.value("SHOW server_version").split()[0]


def create(name, template=EMPTY_SHOP):
    SERVER.run(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
    SERVER.run(f"CREATE DATABASE {name} TEMPLATE {template}")
    return Database(name)


def made_once(name, fill, template=EMPTY_SHOP):
    """It gets its name only when it is whole, so a kept folder never holds half of one."""
    if not SERVER.value("SELECT count(*) FROM pg_database WHERE datname = %s", name):
        say(f"  making {name}")
        fill(create("draft", template))
        SERVER.run(f"ALTER DATABASE draft RENAME TO {name}")
    return Database(name)


@contextmanager
def temporary(name, template=EMPTY_SHOP):
    try:
        yield create(name, template)
    finally:
        SERVER.run(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
