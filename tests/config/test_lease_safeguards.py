import pytest

from config.demo.clock import follow_in_the_demo
from config.doctor.account import permissions
from config.doctor.findings import Level
from config.local.folder import DataFolder
from tests.payments.leases import allow


def test_doctor_tries_what_leases_need_only_once_a_name_allows_one_and_makes_nothing(shop, sandbox, stripe):
    def failures():
        return [each.found.partition(".")[0] for each in permissions() if each.level is Level.FAILED]

    sandbox.faults.answer("*", "/v1/(payment_methods|setup_intents)", 403, times=None)
    assert failures() == []
    allow(shop)
    lacking = ["read PaymentMethods", "write PaymentMethods", "read SetupIntents"]
    assert failures() == [f"The key may not {right}" for right in lacking]
    sandbox.faults.clear()
    assert (failures(), len(stripe.customers), len(stripe.payment_intents)) == ([], 0, 0)


@pytest.mark.parametrize(
    ("is_demo", "key"), [(True, "sk_test_51real"), (True, "sk_live_51real"), (False, "sk_test_demo")]
)
def test_only_the_demo_with_its_made_up_key_keeps_a_clock_that_can_be_moved(settings, tmp_path, is_demo, key):
    settings.IS_DEMO, settings.STRIPE_SECRET_KEY, settings.DATA_FOLDER = is_demo, key, DataFolder(tmp_path)
    follow_in_the_demo.__wrapped__()
    assert not settings.DATA_FOLDER.clock.exists()
