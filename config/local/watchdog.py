"""The process that runs a data folder's PostgreSQL and Redis for as long as any command uses them.

Each command holds a shared lock on `users.lock`. The kernel drops it however the command ends, so the
watchdog getting that lock for itself means that nobody is left.
"""

import fcntl
import json
import os
import pwd
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import IO, Any

from config.local.folder import DataFolder
from config.local.processes import end_with_parent

OWN_LOCK = 0  # The command that starts us passes the watchdog's lock, already locked, as standard input.


def try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class Account:
    """Who the servers run as. PostgreSQL refuses root, so root lends them an unprivileged user."""

    def __init__(self) -> None:
        self.borrowed = os.geteuid() == 0
        self.uid, self.gid = os.geteuid(), os.getegid()
        self.descriptors: list[int] = []
        if self.borrowed:
            users = {user.pw_name: user for user in pwd.getpwall()}
            user = users.get("postgres") or users["nobody"]
            self.uid, self.gid = user.pw_uid, user.pw_gid

    def give(self, folder: Path) -> str:
        """Make a folder private to this account, and return a path by which the account reaches it."""
        folder.mkdir(mode=0o700, exist_ok=True)
        descriptor = os.open(folder, os.O_DIRECTORY | os.O_NOFOLLOW)
        if os.fstat(descriptor).st_uid not in (self.uid, os.geteuid()):
            sys.exit(f"{folder} belongs to another user.")
        os.fchown(descriptor, self.uid, self.gid)
        os.fchmod(descriptor, 0o700)
        self.descriptors.append(descriptor)
        # An inherited descriptor leads past closed parents such as /root, without opening them to anyone.
        return f"/proc/self/fd/{descriptor}" if self.borrowed else str(folder)

    def start(self, *command: str, **options: Any) -> "subprocess.Popen[bytes]":
        if self.borrowed:
            options |= {"user": self.uid, "group": self.gid, "extra_groups": [], "pass_fds": self.descriptors}
        stop_with_watchdog = partial(end_with_parent, signal.SIGINT)
        environment = {"PATH": os.defpath, "LC_ALL": "C"}
        options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.Popen(command, cwd="/", env=environment, preexec_fn=stop_with_watchdog, **options)

    def run(self, *command: str, stdin: bytes = b"") -> None:
        process = self.start(*command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        process.communicate(stdin)
        if process.returncode:
            sys.exit(f"{command[0]} failed.")


def create_cluster(folder: DataFolder, account: Account, programs: str, durable: bool) -> None:
    """Build it under another name, so that an interrupted first start leaves no half of a cluster."""
    draft = folder.path / "postgres.new"
    shutil.rmtree(draft, ignore_errors=True)
    path = account.give(draft)
    options = ["--username=domainseal", "--auth=trust", "--encoding=UTF8", "--locale=C"]
    if sys.platform == "linux":
        options.append("--lc-ctype=C.UTF-8")  # so that search knows letters beyond ASCII
    account.run(f"{programs}/initdb", "-D", path, *options, *([] if durable else ["--no-sync"]))
    create = b"CREATE DATABASE domainseal"
    account.run(
        f"{programs}/postgres", "--single", "-D", path, f"--fsync={durable}", "postgres", stdin=create
    )
    draft.rename(folder.cluster)


def server_commands(folder: DataFolder, postgres: str, redis: str, durable: bool) -> list[partial[Any]]:
    account = Account()
    sockets = account.give(folder.sockets)
    starters = []
    if postgres:
        if not folder.cluster.exists():
            create_cluster(folder, account, postgres, durable)
        options = [
            *("-D", account.give(folder.cluster), "-k", sockets, "--listen_addresses="),
            f"--fsync={durable}",
            # Statements and their details quote buyers' data.
            "--log_min_error_statement=panic",
            "--log_error_verbosity=terse",
            "--log_checkpoints=off",
        ]
        starters.append(partial(account.start, f"{postgres}/postgres", *options))
    if redis:
        # Redis carries only wake-ups, so it saves nothing.
        options = [
            "--port",
            "0",
            "--unixsocket",
            f"{sockets}/redis.sock",
            "--save",
            "",
            "--loglevel",
            "warning",
        ]
        starters.append(partial(account.start, redis, *options))
    return starters


def keep(folder: DataFolder, postgres: str, redis: str, durable: bool) -> None:
    # Held open until the process ends: a new command waits at `users.lock` while the servers stop.
    users = (folder.path / "users.lock").open("w")
    servers = {start: start() for start in server_commands(folder, postgres, redis, durable)}
    started = time.monotonic()
    while not try_lock(users):
        time.sleep(0.1)
        for start, server in servers.items():
            if server.poll() is not None and time.monotonic() - started > 1:
                servers[start], started = start(), time.monotonic()
    for server in servers.values():
        server.send_signal(signal.SIGINT)
    for server in servers.values():
        server.wait()
    shutil.rmtree(folder.sockets, ignore_errors=True)
    os.close(OWN_LOCK)


if __name__ == "__main__":
    keep(DataFolder(Path(sys.argv[1])), **json.loads(sys.argv[2]))
