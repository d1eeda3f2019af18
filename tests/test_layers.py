"""Dependencies that are not imports, and so escape import-linter."""

import re
import tomllib
from pathlib import Path

import pytest
from django.apps import apps

from core.outbox.job_types import DECLARED

ROOT = Path(__file__).parents[1]
CONTRACT = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"][0]
HEIGHT = {app: -depth for depth, layer in enumerate(CONTRACT["layers"]) for app in layer.split(" | ")}


def app_of(thing):
    return thing.__module__.partition(".")[0]


def uses(pattern, where):
    files = (file for app in where for file in (ROOT / app).rglob("*.py") if "migrations" not in file.parts)
    return sorted(str(file.relative_to(ROOT)) for file in files if re.search(pattern, file.read_text()))


def below(app):
    return [other for other in HEIGHT if HEIGHT[other] <= HEIGHT[app] and other != app]


def test_every_lock_is_taken_through_one_module_but_the_outboxs_own_claim():
    spelled = uses(r"select_for_update|advisory_|FOR (NO KEY )?UPDATE(?!`)", HEIGHT)
    assert spelled == ["core/locks.py", "core/outbox/lease.py"]


@pytest.mark.parametrize("kind", DECLARED)
def test_a_jobs_kind_is_spelled_only_where_it_is_declared(kind):
    assert uses(f"[\"']{re.escape(kind)}\\b", HEIGHT) == [DECLARED[kind].__module__.replace(".", "/") + ".py"]


def test_no_app_follows_a_reverse_relation_to_an_app_above_it():
    found = {}
    for model in filter(lambda model: app_of(model) in HEIGHT, apps.get_models()):
        for relation in model._meta.related_objects:
            owner, name = app_of(relation.related_model), relation.name
            if HEIGHT[owner] > HEIGHT[app_of(model)]:
                lookup = rf"(\b{name}__|__{name}\b|[( ]{name}=None|\b{model._meta.model_name}\.{name}\b)"
                if files := uses(lookup, below(owner)):
                    found[f"{model.__name__}.{name}"] = files
    assert found == {}
