import pytest

from core.outbox.errors import Outage
from core.outbox.models import Job
from core.outbox.worker import run_next
from tests.support.job_crashes import expect_crash, watching_jobs
from tests.support.threads import at_once


@pytest.fixture
def raise_once(db, clock, declare_job):
    """Run a job that raises the given error, and then succeeds. It runs in another thread."""

    def run(error):
        errors = [error]

        def handler():
            if errors:
                raise errors.pop()

        declare_job("flaky", handler)().enqueue("cause")
        for _ in range(2):
            at_once(lambda: run_next("payments"))
            clock.shift(60)
        assert Job.objects.get().finished_at

    return run


def test_a_job_that_crashes_and_then_succeeds_fails_its_test(raise_once):
    expect_crash(KeyError)  # For the watch that every test has, which so proves that it saw the crash too.
    with pytest.raises(pytest.fail.Exception, match="KeyError: 'typo'"), watching_jobs():
        raise_once(KeyError("typo"))


def test_expecting_one_crash_excuses_no_other(raise_once):
    expect_crash(KeyError)

    def story():
        expect_crash(LookupError)
        raise_once(KeyError("typo"))

    with pytest.raises(pytest.fail.Exception, match="A job crashed"), watching_jobs():
        story()


def test_an_expected_crash_must_happen():
    with pytest.raises(pytest.fail.Exception, match="No job crashed with KeyError"), watching_jobs():
        expect_crash(KeyError)


def test_an_outage_is_no_crash(raise_once):
    with watching_jobs():
        raise_once(Outage("It is down."))
    assert Job.objects.get().last_error == "It is down."
