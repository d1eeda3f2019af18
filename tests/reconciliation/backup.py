"""A dump, and its restore into a new database, with the programs and options of docs/deploy.md."""

import os
import subprocess

from django.conf import settings
from django.db import connection

from config.local.programs import postgres_folder
from payments.stripe.account import stamp_database


class Backup:
    def __init__(self, path):
        self.path, self.programs = path, postgres_folder(connection.pg_version // 10000)

    def take(self):
        stamp_database()
        self._run("pg_dump", "--format=custom", f"--file={self.path}", "domainseal")

    def restore(self):
        connection.close()
        self._run("dropdb", "--force", "domainseal")
        self._run("createdb", "domainseal")
        self._run("pg_restore", "--no-owner", "--dbname=domainseal", self.path)

    def _run(self, program, *arguments):
        server = {"PGHOST": str(settings.DATA_FOLDER.sockets), "PGUSER": "domainseal"}
        subprocess.run([self.programs / program, *arguments], env=os.environ | server, check=True)
