"""`--quick` keeps the tests of each app's rules, and the first stories of every feature.

A story is a test that uses the `shop` fixture. No file is listed here, so a new one joins by itself.
"""

from collections import defaultdict

SLOW_FOLDERS = {"benchmarks", "chaos", "faults", "fuzzing", "sandbox", "services", "upgrade"}
STORIES_PER_FILE = 3


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Run the quick tier only.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        kept = dict.fromkeys(_quick(items, config.rootpath / "tests"))
        config.hook.pytest_deselected(items=[item for item in items if item not in kept])
        items[:] = kept


def _quick(items, root):
    stories = defaultdict(set)
    for item in items:
        told = stories[item.path]
        if item.get_closest_marker("quick"):
            yield item
        elif _is_slow(item, root):
            continue
        elif "shop" not in item.fixturenames:
            yield item
        elif len(told) < STORIES_PER_FILE and item.originalname not in told:
            told.add(item.originalname)
            yield item


def _is_slow(item, root):
    folder = item.path.relative_to(root).parts[0]
    return folder in SLOW_FOLDERS or "browser" in item.fixturenames or item.get_closest_marker("slow")
