import pytest

from tests.faults.matrix import crash_everywhere
from tests.faults.stories import EXPORT, STORIES

pytestmark = pytest.mark.usefixtures("smtp")


@pytest.mark.parametrize("title", STORIES)
def test_a_crash_at_any_point_changes_nothing_about_the_end_of(shop, report, title):
    results = crash_everywhere(shop, STORIES[title])
    report(f"{title}: {results}")
    assert results.problems == []
    assert {"before a commit", "after a call to mail"} <= set(results.points)
    assert any("/v1/" in point for point in results.points)


def test_a_crash_at_any_point_of_an_export_counts_each_event_once(shop, settings, analytics, report):
    settings.AMPLITUDE_API_KEY, settings.AMPLITUDE_URL = "key", analytics.amplitude_url
    results = crash_everywhere(shop, EXPORT)
    report(f"an analytics export: {results}")
    assert results.problems == []
    assert sum("after a call to POST /analytics/" in point for point in results.points) == 4
