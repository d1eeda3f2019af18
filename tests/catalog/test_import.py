from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from catalog.portfolio.apply import StalePlan, apply_plan
from tests.catalog.files import imported, listed, outcomes, plan_for, prices, run

pytestmark = pytest.mark.django_db

MIXED = """\
domain,price
new.example,100
harbor.example,2500
same.example,2400
doubt.example,1.500
"""


@pytest.fixture
def mixed(tmp_path):
    listed("harbor.example")
    listed("same.example")
    (tmp_path / "names.csv").write_text(MIXED)
    return tmp_path / "names.csv"


def test_the_command_says_what_became_of_each_row(mixed, capsys):
    assert run("import_domains", mixed, "--currency", "eur").splitlines() == [
        "Row 2: added new.example: 100.00 EUR",
        "Row 3: changed harbor.example: 2400.00 EUR → 2500.00 EUR",
        "Row 5: skipped doubt.example: “1.500” is ambiguous. "
        "Write 1500 if that is meant, or import with a decimal mark.",
        "1 added, 1 changed, 1 unchanged, 1 skipped.",
    ]
    assert prices() == {"new.example": "€100.00", "harbor.example": "€2,500.00", "same.example": "€2,400.00"}
    assert "Saving" in capsys.readouterr().err


def test_a_dry_run_reports_the_same_and_saves_nothing(mixed):
    before = prices()
    assert "1 added, 1 changed" in run("import_domains", mixed, "--currency", "EUR", "--dry-run")
    assert prices() == before


@pytest.mark.parametrize(
    ("options", "reason"), [([], "No row could be read"), (["--account", "nobody"], "no registrar account")]
)
def test_the_command_fails_when_it_can_do_nothing(mixed, options, reason):
    with pytest.raises(CommandError, match=reason):
        run("import_domains", mixed, *options)


@pytest.mark.parametrize(
    "content", ["domain\nharbor.example", "domain,price\nharbor.example,", "domain,price\nharbor.example,0"]
)
def test_a_file_that_gives_no_price_keeps_the_one_there_is(content):
    listed(description="Short", status="unlisted")
    assert outcomes(imported(content)) == ["unchanged"]


def test_a_price_is_taken_away_only_in_words():
    listed()
    imported("domain,price\nharbor.example,On request")
    assert prices() == {"harbor.example": None}


@pytest.mark.parametrize("status", ["sold", "withheld"])
@pytest.mark.parametrize("said", ["", "listed", "unlisted", "Active"])
def test_a_sold_or_withheld_name_is_never_relisted(status, said):
    listed(status=status, status_note="For a reason")
    imported(f"domain,price,status\nharbor.example,€5,{said}")
    assert Domain.objects.values_list("status", "status_note").get() == (status, "For a reason")


def test_names_that_the_seller_no_longer_has_do_not_go_on_sale():
    listed("a.example")
    imported("domain,status,hidden\na.example,Sold,\nb.example,Expired,\nc.example,,Y\nd.example,Lent,")
    statuses = dict(Domain.objects.values_list("name", "status"))
    assert statuses == {"a.example": "sold", "b.example": "unlisted", "c.example": "unlisted"}


def test_a_repeated_name_counts_once_and_a_disputed_one_not_at_all():
    plan = imported("domain,price\na.example,€5\nA.example,€5\nb.example,€5\nb.example,€6")
    assert outcomes(plan) == ["added", "skipped", "skipped", "skipped"]
    assert prices() == {"a.example": "€5.00"}


def test_the_account_column_wins_over_the_option_and_must_name_an_account():
    for name in ["one", "two"]:
        RegistrarAccount.objects.create(name=name, registrar="namecom")
    imported("domain,account\na.example,\nb.example,two\nc.example,three", account="one")
    assert dict(Domain.objects.values_list("name", "account__name")) == {
        "a.example": "one",
        "b.example": "two",
    }


def test_reserved_endings_are_skipped_in_live_mode(settings):
    settings.LIVE = True
    assert outcomes(imported("domain\nharbor.example\nharbor.com")) == ["skipped", "added"]


@pytest.mark.parametrize(
    "meanwhile",
    [lambda: Domain.objects.update(status="sold"), lambda: listed("z.example")],
    ids=["a name is sold", "a name is added"],
)
def test_a_plan_that_has_been_overtaken_leaves_nothing_half_done(meanwhile):
    listed()
    plan = plan_for("domain,price\na.example,€5\nharbor.example,€5\nz.example,€5")
    meanwhile()
    before = list(Domain.objects.order_by("pk").values())
    with pytest.raises(StalePlan):
        apply_plan(plan, "import")
    assert list(Domain.objects.order_by("pk").values()) == before


def test_a_file_of_several_batches_is_added_and_changed_whole():
    for price in [10, 20]:
        imported("domain,price\n" + "".join(f"n{n}.example,€{price}\n" for n in range(5001)))
        assert Domain.objects.filter(price_minor=price * 100).count() == 5001


def test_a_status_from_a_file_gets_its_reason_and_its_history():
    listed("a.example", status="unlisted")
    imported(
        "domain,status,status_reason\na.example,sold,\nb.example,withheld,sold_here\nc.example,listed,frozen"
    )
    assert list(Domain.objects.order_by("name").values_list("status", "status_reason", "hidden")) == [
        ("sold", "sold_elsewhere", True),
        ("withheld", "by_staff", False),
        ("listed", "", False),
    ]
    assert Domain.objects.get(name="a.example").changes.get().actor == "import"


def test_the_preview_warns_of_names_that_are_too_near_their_expiry_to_be_bought(settings):
    last_day = timezone.now().date() + timedelta(days=settings.EXPIRY_MARGIN_DAYS)
    rows = [f"safe.example,{last_day + timedelta(days=1)},", f"late.example,{last_day},"]
    plan = plan_for("\n".join(["domain,expires_on,status", *rows, "sold.example,2020-01-01,sold"]))
    assert f"they expire by {last_day}: 1. The first is late.example, in row 3." in plan.notes[-1]
