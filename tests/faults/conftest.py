import pytest


@pytest.fixture
def report(capsys):
    """Print figures even when the test passes."""

    def show(text):
        with capsys.disabled():
            print(f"\n{text}")

    return show
