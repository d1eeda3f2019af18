import os
import signal
import subprocess

from config.local.processes import python_module
from tests.chaos.cluster import POSTGRES, descendants, worker_of
from tests.chaos.faults import KINDS
from tests.config.commands import eventually, is_running


def chaos(*arguments):
    command, environment = python_module("tests.chaos", "--minutes", 10, "--months", 1, *arguments)
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def passed(run):
    report, _ = run.communicate()
    assert run.returncode == 0, report
    return report


def test_every_kind_of_fault_leaves_each_kind_of_sale_made_once():
    """The run itself fails unless every plot has come to its end."""
    report = passed(chaos("--sales", 20, "--workers", 2, "--faults", len(KINDS)))
    assert all(f" 1  {kind}\n" in report for kind in KINDS), report


def test_the_same_processes_carry_on_after_postgres_crashes_and_redis_loses_everything():
    """With one worker for each queue and none killed, no fresh process can cover for one that hangs."""
    kinds = ["redis-restarted-empty", "postgres-crashed", "redis-frozen"]
    passed(chaos("--sales", 20, "--workers", 1, "--faults", len(kinds), "--kinds", *kinds))


def test_an_interrupted_run_leaves_no_process_behind():
    with chaos("--sales", 20, "--workers", 1) as run:
        try:
            eventually(lambda: descendants(run.pid, worker_of("payments")), seconds=300)
            started = descendants(run.pid)
            assert descendants(run.pid, POSTGRES)
        finally:
            os.kill(run.pid, signal.SIGINT)
    assert run.returncode == 130
    eventually(lambda: not any(map(is_running, started)), seconds=10)
