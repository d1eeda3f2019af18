from pathlib import Path

from payments.stripe.webhooks.endpoint import listen_command
from reconciliation.models import Rehearsal
from reconciliation.rehearsal.steps import AUTHENTICATING_CARD

GUIDE = (Path(__file__).parents[2] / "docs" / "deploy.md").read_text()


def test_the_guide_forwards_every_event_that_the_shop_needs():
    assert listen_command() in GUIDE.splitlines()


def test_the_guide_gives_the_pages_card_and_explains_each_of_its_rows():
    assert f"**{AUTHENTICATING_CARD}**" in GUIDE
    assert [label for label in Rehearsal.Situation.labels if f"| {label} |" not in GUIDE] == []
