import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import redis

from config.local.folder import DataFolder
from config.local.processes import python_module
from config.local.programs import ServiceError
from config.local.services import LocalServices
from tests.config.commands import eventually, family, is_running

pytestmark = pytest.mark.slow

HOLD_SERVICES = """
import sys
from config.local.services import DataFolder, LocalServices
with LocalServices(DataFolder.from_environment(), durable=False).running():
    print("ready", flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Behind a closed folder, and with a path that no socket's address could hold."""
    closed = tmp_path_factory.mktemp("home")
    closed.chmod(0o700)
    return DataFolder(closed / ("a long, odd name " * 8))


@pytest.fixture
def services(folder):
    return LocalServices(folder, durable=False)


def sql(folder, statement):
    with psycopg.connect(folder.database_url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def postgres_pid(folder):
    return int((folder.cluster / "postmaster.pid").read_text().split()[0])


def succeeds(action):
    try:
        return action()
    except (psycopg.OperationalError, redis.ConnectionError):
        return None


def test_data_outlives_the_servers_and_no_folder_is_opened_up(folder, services):
    with services.running():
        sql(folder, "CREATE TABLE kept AS SELECT 'harbor.example' AS name")
        pid = postgres_pid(folder)
    assert not is_running(pid)
    with services.running():
        assert sql(folder, "SELECT name FROM kept") == "harbor.example"
        assert sql(folder, "SHOW listen_addresses") == ""
        for private in (folder.path.parent, folder.path, folder.sockets):
            assert stat.S_IMODE(private.stat().st_mode) == 0o700


def test_the_servers_stay_for_their_last_user_and_go_even_if_it_is_killed(folder, services):
    environment = python_module("")[1] | {"DOMAINSEAL_DATA_DIR": str(folder.path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with services.running():
        other = subprocess.Popen([sys.executable, "-c", HOLD_SERVICES], env=environment, **pipes)
        assert other.stdout.readline() == b"ready\n"
    with other:
        assert sql(folder, "SELECT 1") == 1
        servers = [*family(postgres_pid(folder)), redis.from_url(folder.redis_url).info()["process_id"]]
        other.kill()
    eventually(lambda: not any(map(is_running, servers)))


def test_servers_that_crash_come_back(folder, services):
    with services.running():
        client = redis.from_url(folder.redis_url)
        redis_pid = eventually(lambda: succeeds(client.info))["process_id"]
        pid = postgres_pid(folder)
        os.kill(pid, signal.SIGKILL)
        os.kill(redis_pid, signal.SIGKILL)
        eventually(lambda: not is_running(pid) and not is_running(redis_pid))
        assert eventually(lambda: succeeds(lambda: sql(folder, "SELECT 1"))) == 1
        assert eventually(lambda: succeeds(client.info))["process_id"] != redis_pid


def test_commands_that_come_and_go_at_once_each_find_a_database(folder, services):
    def use(_):
        with services.running():
            return sql(folder, "SELECT 1")

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(use, range(9))) == [1] * 9


def test_a_folder_of_another_postgresql_version_names_the_one_to_install(tmp_path, monkeypatch):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres" / "PG_VERSION").write_text("99\n")
    monkeypatch.setenv("PATH", str(tmp_path))
    with (
        pytest.raises(ServiceError, match="apt-get install postgresql-99"),
        LocalServices(DataFolder(tmp_path)).running(),
    ):
        pass


def test_a_generated_secret_is_made_once_and_kept_private(tmp_path):
    folder = DataFolder(tmp_path / "new")
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda n: folder.secret("key", lambda: str(n)), range(8)))) == 1
    assert stat.S_IMODE((folder.path / "key").stat().st_mode) == 0o600
