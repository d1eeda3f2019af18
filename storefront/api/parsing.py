"""Reading a request's body: small, shallow JSON with values of exactly the stated types."""

from collections.abc import Mapping
from typing import IO, Any

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import BaseParser
from rest_framework.utils import json

MAX_BYTES = 16 * 1024
MAX_DEPTH = 8
LARGEST_EXACT_NUMBER = 2**53 - 1
ANY_TEXT = r"^[^\x00]*$"


class TooLarge(APIException):
    status_code = 413
    default_code = "too_large"


class SmallJSONParser(BaseParser):
    media_type = "application/json"
    most_bytes = MAX_BYTES

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(self.most_bytes + 1)
        if len(body) > self.most_bytes:
            raise TooLarge(_("The body may have at most %d bytes.") % self.most_bytes)
        too_deep = ParseError(_("The body may be nested at most %d levels deep.") % MAX_DEPTH)
        try:
            data = json.loads(body.decode())
        except RecursionError:
            raise too_deep from None
        except ValueError as error:
            raise ParseError(_("The body is not valid JSON: %s") % error) from error
        if not _fits(data, MAX_DEPTH):
            raise too_deep
        return data


class LargeJSONParser(SmallJSONParser):
    """For a manage token's logo and long texts. The proxy lets no more through."""

    most_bytes = 1_900_000


def _fits(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    children = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_fits(child, levels - 1) for child in children)


class Text(serializers.RegexField):
    def to_internal_value(self, data: object) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError(_("This must be a string."))
        return data


class WholeNumber(serializers.IntegerField):
    def to_internal_value(self, data: float | str) -> int:
        if isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)
