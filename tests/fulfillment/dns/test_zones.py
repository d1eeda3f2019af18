"""The zones that `export_zones` writes, and what a real NSD makes of them."""

from io import StringIO

import dns.resolver
import dns.zone
import pytest
from django.core.management import CommandError, call_command

from catalog.models import Domain
from config.local.ports import LOOPBACK
from fulfillment.dns import lookup, zone_folder
from tests.config.commands import eventually
from tests.support.servers import nsd
from tests.support.shop import NAME


@pytest.fixture
def zones(tmp_path):
    return tmp_path / "zones"


def export(folder):
    call_command("export_zones", str(folder), stdout=(output := StringIO()))
    return output.getvalue().strip()


def zone(folder, name=NAME):
    return dns.zone.from_text((folder / f"{name}.zone").read_text())


def sale_tags(folder, name):
    records = zone(folder, name).get_rdataset("_for-sale", "TXT") or []
    return sorted(record.strings[0].decode().removeprefix("v=FORSALE1;") for record in records)


def test_a_name_is_announced_only_while_listed_and_priced_only_where_its_page_is(shop, zones):
    shop.list("priced.example", floor_minor=77_700, offer_currency="EUR")
    shop.list("yen.example", 250_000, "JPY")
    shop.list("on-request.example", None, "")
    for status in ("unlisted", "withheld", "sold"):
        shop.list(f"{status}.example", status=status)
    shop.order("reserved.example")
    shop.paid_order("paid.example")
    export(zones)
    tags = {name: sale_tags(zones, name) for name in Domain.objects.values_list("name", flat=True)}
    assert {name: found for name, found in tags.items() if found} == {
        "priced.example": ["furi=http://priced.example/", "fval=EUR1500.00"],
        "yen.example": ["furi=http://yen.example/", "fval=JPY250000"],
        "on-request.example": ["furi=http://on-request.example/"],
        "reserved.example": ["furi=http://reserved.example/"],
    }
    ttls = [zone(zones, f"{name}.example").get_rdataset("@", "A").ttl for name in ("priced", "paid", "sold")]
    assert ttls == [3600, 300, 300]


def test_a_serial_rises_with_each_change_and_only_then(shop, zones):
    shop.list()
    export(zones)
    first, inode = zone(zones).get_soa().serial, (zones / f"{NAME}.zone").stat().st_ino
    shop.clock.shift(3600)
    assert export(zones) == "Zones: 0 written, 1 unchanged, 0 removed."
    assert (zones / f"{NAME}.zone").stat().st_ino == inode
    shop.clock.shift(-7200)
    Domain.objects.update(price_minor=200_000)
    export(zones)
    assert zone(zones).get_soa().serial == first + 1


def test_only_its_own_files_are_replaced_or_removed(shop, zones, monkeypatch):
    monkeypatch.setattr(zone_folder, "BATCH", 2)
    for name in ("edited", "cut", "gone", "kept", "linked"):
        shop.list(f"{name}.example")
    export(zones)
    yours = {"edited.example.zone": b"mine", "other.example.zone": b"\xff\0", "notes.txt": b""}
    for name, content in (yours | {"cut.example.zone": b""}).items():
        (zones / name).write_bytes(content)
    (zones / "linked.example.zone").unlink()
    (zones / "linked.example.zone").symlink_to("notes.txt")
    (zones / "folder.example.zone").mkdir()
    Domain.objects.filter(name="gone.example").delete()
    assert export(zones) == "Zones: 1 written, 1 unchanged, 1 removed. Your own files, left as they are: 2."
    assert {name: (zones / name).read_bytes() for name in yours} == yours
    assert len(list(zones.iterdir())) == 7


def test_names_that_the_shop_itself_lives_on_get_no_zone(shop, zones, settings):
    settings.SITE_URL, settings.SHOP_EMAIL = "https://names.site.example", "sales@mail.example"
    for name in ("site", "mail", "shop", "harbor"):
        shop.list(f"{name}.example")
    export(zones)
    assert [file.name for file in zones.iterdir()] == [f"{NAME}.zone"]


def test_a_missing_setting_or_a_file_in_place_of_the_folder_is_explained(db, zones, settings):
    zones.touch()
    with pytest.raises(CommandError, match="could not be written"):
        export(zones)
    settings.NAMESERVERS = []
    with pytest.raises(CommandError, match="DOMAINSEAL_NAMESERVERS"):
        export(zones)


@pytest.mark.slow
def test_nsd_answers_for_names_and_follows_them_as_they_come_and_go(shop, zones, tmp_path, settings):
    settings.LANDER_ADDRESSES = ["192.0.2.1", "2001:db8::1"]
    shop.list()
    shop.list("gone.example")
    export(zones)
    with nsd(tmp_path / "nsd") as server:
        server.serve(zones)
        eventually(lambda: server.ask(NAME, "A") == ["192.0.2.1"])
        assert server.ask(f"www.{NAME}", "AAAA") == ["2001:db8::1"]
        assert server.ask(NAME, "NS") == ["ns1.shop.example.", "ns2.shop.example."]
        assert [server.ask(NAME, kind) for kind in ("MX", "TXT", "CAA")] == [["0 ."], ['"v=spf1 -all"'], []]
        assert server.ask(f"_dmarc.{NAME}", "TXT") == ['"v=DMARC1; p=reject"']
        assert '"v=FORSALE1;fval=EUR1500.00"' in server.ask(f"_for-sale.{NAME}", "TXT")

        resolver = dns.resolver.Resolver(configure=False)
        resolver.port, resolver.nameservers = server.port, [LOOPBACK]
        assert lookup.look_at(NAME, resolver) == (True, settings.LANDER_ADDRESSES, False, False, False)
        assert lookup.look_at("stranger.example", resolver).points_here is None

        shop.paid_order()
        shop.list("bücher.example")
        Domain.objects.filter(name="gone.example").delete()
        export(zones)
        server.serve(zones)
        eventually(lambda: server.ask(f"_for-sale.{NAME}", "TXT") == "NXDOMAIN")
        eventually(lambda: server.ask("xn--bcher-kva.example", "A") == server.ask(NAME, "A") == ["192.0.2.1"])
        eventually(lambda: server.ask("gone.example", "A") == "REFUSED")
