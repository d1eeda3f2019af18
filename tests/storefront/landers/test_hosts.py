import pytest
from hypothesis import given
from hypothesis import strategies as st

from storefront.landers.hosts import address_of, name_at


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("harbor.com", "harbor.com"),
        ("WWW.Harbor.COM.:8443", "harbor.com"),
        ("www.harbor.co.uk", "harbor.co.uk"),
        ("www.com", "www.com"),
        ("www.www.com", "www.com"),
        ("www.co.uk", "www.co.uk"),
        ("XN--FA-HIA.de", "xn--fa-hia.de"),
        ("www.faß.de", "xn--fa-hia.de"),
        ("harbor.example.localhost:8000", "harbor.example"),
    ],
)
def test_a_host_stands_for_its_name_however_it_is_spelled(host, name):
    assert name_at(host) == name


@pytest.mark.parametrize(
    "host",
    ["", "web", "web:8000", "10.0.0.11", "[::1]:80", "a.harbor.com", "www.www.harbor.com", "harbor.com:x"],
)
def test_addresses_containers_and_subdomains_stand_for_no_name(host):
    assert name_at(host) is None


@pytest.mark.parametrize("shop", ["harbor.com", "www.harbor.com"])
def test_the_shops_own_name_has_no_lander(settings, shop):
    settings.ALLOWED_HOSTS = [shop]
    assert (name_at("harbor.com"), name_at("www.harbor.com")) == (None, None)


@given(st.text() | st.text("w.:-x n9éßcom\0", max_size=20))
def test_any_host_gives_a_name_that_stands_for_itself_or_none(host):
    name = name_at(host)
    assert name is None or name_at(name) == name


def test_only_a_shop_in_test_mode_has_landers_under_localhost(settings):
    assert address_of("harbor.com") == "http://harbor.com.localhost:8000/"
    settings.LIVE = True
    assert (address_of("harbor.com"), name_at("harbor.com.localhost")) == ("http://harbor.com/", None)
