"""Serving the OpenAPI document."""

import json
import threading
from functools import cache
from typing import Any

from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from rest_framework.utils.encoders import JSONEncoder

from seller.settings import settings_for_display

_generating = threading.Lock()


@cache
def _document() -> Any:
    """In English, whoever asks first. Going through JSON settles the texts that are translated lazily."""
    with translation.override(None):
        schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
        return json.loads(json.dumps(schema, cls=JSONEncoder))


class GeneratedOnce(SchemaGenerator):
    """The generator keeps its state on the views' classes, so two threads would spoil each other's work."""

    def get_schema(self, request: object = None, public: bool = False) -> Any:
        with _generating:
            document = _document()
        return document | {"info": document["info"] | {"title": settings_for_display().name}}
