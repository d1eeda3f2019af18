from tests.benchmarks import __main__, run


def test_the_benchmarks_still_load_and_every_part_can_be_asked_for():
    assert {"memory", *run.PARTS} == set(__main__.PARTS)
