import pytest

from tests.storefront.visitors import signed_in


@pytest.fixture
def buyer(db):
    return signed_in()
