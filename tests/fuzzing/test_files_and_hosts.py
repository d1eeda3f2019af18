"""What comes by no form: pictures' bytes, marketplaces' files, landers' requests and commands' arguments."""

import io
from contextlib import suppress
from urllib.parse import quote
from wsgiref.util import setup_testing_defaults

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from PIL import Image

from catalog.portfolio.tables import FileError
from fulfillment.marketplaces.files import read_names
from seller import logos
from seller.models import Logo
from tests.fuzzing.dice import NONSENSE, ROUNDS, damaged, dice_for
from tests.seller.choices import picture
from tests.storefront.landers.conftest import Web
from tests.support.shop import NAME


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("kind", logos.FORMATS)
def test_a_damaged_picture_is_refused_or_kept_as_a_whole_png(db, kind):
    exif = Image.Exif()
    exif[0x0112] = 6  # To be turned.
    dice, whole = dice_for(kind), picture((8, 4), kind, exif=exif)
    for _ in range(100 * ROUNDS):
        with suppress(ValidationError):
            kept = Logo.objects.get(digest=logos.keep_logo(damaged(dice, whole)))
            Image.open(io.BytesIO(kept.png), formats=["PNG"]).load()


def test_a_damaged_file_of_listings_is_refused_or_has_the_names_before_the_damage():
    dice, start = dice_for("listings"), b"Domain,Buy Now Price\nharbor.example,2400\n"
    for _ in range(100 * ROUNDS):
        with suppress(FileError):
            names, _ = read_names(
                io.BytesIO(start + damaged(dice, b'"meadow.example","1,200"\nb.example,\n'))
            )
            assert NAME in names


def test_only_a_names_own_host_gets_its_lander_or_a_certificate(shop):
    shop.list()
    dice, landers = dice_for("landers"), Web().landers

    def odd(usual):
        text = dice.choice([usual, usual, dice.choice(NONSENSE)[:400], usual + dice.choice(NONSENSE)[:400]])
        return text.encode().decode("latin-1")

    def answer(**environ):
        statuses = []
        setup_testing_defaults(environ)
        body = b"".join(landers(environ, lambda status, _headers: statuses.append(int(status[:3]))))
        return statuses[0], body

    for _ in range(200 * ROUNDS):
        host = odd(NAME)
        is_the_name = host.strip().removesuffix(".") == NAME
        status, body = answer(
            HTTP_HOST=host or "nobody",
            PATH_INFO=odd("/"),
            QUERY_STRING=f"lang={odd('de')}&look={odd('')}",
            HTTP_ACCEPT_LANGUAGE=odd("uk;q=0.9,en;q="),
            HTTP_USER_AGENT=odd("Mozilla/5.0"),
        )
        assert status == 404 or (is_the_name and (status == 302 or NAME.encode() in body)), host
        query = f"domain={quote(host, encoding='latin-1')}"
        status, _ = answer(HTTP_HOST="shop:8000", PATH_INFO="/tls/allowed", QUERY_STRING=query)
        assert status == 404 or (status == 200 and is_the_name), host


@pytest.mark.parametrize("line", ["export_ledger --month={}", "erase_person -- {}", "api_token -- {}"])
def test_a_command_explains_an_argument_that_makes_no_sense(db, line):
    for nonsense in NONSENSE:
        if "\0" not in nonsense:  # No shell can pass it.
            with pytest.raises(CommandError):
                call_command(*(word.replace("{}", nonsense) for word in line.split()), stdout=io.StringIO())
