"""Serving the OpenAPI document."""

import threading
from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator

_generating = threading.Lock()


@cache
def _document() -> Any:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


class GeneratedOnce(SchemaGenerator):
    """The generator keeps its state on the views' classes, so two threads would spoil each other's work."""

    def get_schema(self, request: object = None, public: bool = False) -> Any:
        with _generating:
            return _document()
