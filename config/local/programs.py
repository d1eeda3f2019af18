"""Find PostgreSQL and Redis on this machine, or install them from conda-forge."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from config.local.folder import user_data_home

OLDEST_POSTGRES = 15
POSTGRES_FOLDERS = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql*/bin")


class ServiceError(Exception):
    """A local service cannot run. The message says what to do."""


def postgres_folder(major: int | None) -> Path:
    """The folder of PostgreSQL's programs: that major version, or else the newest."""
    on_path = [Path(found).resolve().parent for found in [shutil.which("postgres")] if found]
    packaged = [folder for pattern in POSTGRES_FOLDERS for folder in Path("/").glob(pattern)]
    folders = [*_downloads().glob("postgresql*/bin"), *packaged, *on_path]
    installed = {_major(folder): folder for folder in folders if _can_run(folder / "initdb")}
    wanted = major or max([OLDEST_POSTGRES, *installed])
    if wanted in installed:
        return installed[wanted]
    if major:
        return _install(f"postgresql={major}", f"postgresql-{major}")
    return _install("postgresql", "postgresql")


def redis_program() -> Path:
    on_path = [Path(found) for found in map(shutil.which, ["redis-server", "valkey-server"]) if found]
    for program in [*on_path, *_downloads().glob("redis-server/bin/redis-server")]:
        if _can_run(program):
            return program
    return _install("redis-server", "redis-server") / "redis-server"


def _downloads() -> Path:
    # Root's services run as another user, to whom root's home is closed.
    return (Path("/opt") if os.geteuid() == 0 else user_data_home()) / "domainseal-programs"


def _can_run(program: Path) -> bool:
    if not program.exists():
        return False
    return os.geteuid() != 0 or all(part.stat().st_mode & 0o001 for part in program.resolve().parents)


def _major(folder: Path) -> int:
    version = subprocess.check_output([folder / "postgres", "--version"], text=True, cwd="/")
    return int(re.findall(r"\d+", version)[0])


def _install(conda_package: str, debian_package: str) -> Path:
    micromamba = shutil.which("micromamba")
    if not micromamba:
        raise ServiceError(
            f"{debian_package} is not installed. Run: sudo apt-get install {debian_package}\n"
            "Or put micromamba on the PATH, or set DATABASE_URL and REDIS_URL to servers of your own."
        )
    prefix = _downloads() / debian_package
    print(f"Installing {conda_package} from conda-forge into {prefix}", file=sys.stderr)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    command = [micromamba, "create", "-qy", "-p", str(prefix), "--override-channels", "-c", "conda-forge"]
    with (prefix.parent / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "bin").exists() and subprocess.call([*command, conda_package], stdout=2):
            raise ServiceError(f"micromamba failed. Run: sudo apt-get install {debian_package}")
    return prefix / "bin"
