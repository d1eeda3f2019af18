import re

import pytest

from config import __version__
from tests.config.commands import domainseal

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("spelling", ["--version", "version", "audit --version"])
def test_the_version_is_ours_and_needs_neither_settings_nor_a_database(tmp_path, spelling):
    printed = domainseal(tmp_path / "data", *spelling.split(), STRIPE_SECRET_KEY="not a key")
    assert (printed.returncode, printed.stdout, printed.stderr) == (0, f"{__version__}\n", "")
    assert re.fullmatch(r"\d+\.\d+\.\d+", __version__)
    assert not (tmp_path / "data").exists()
