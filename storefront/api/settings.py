from base64 import b64decode
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.api import body_of
from core.users import user_of
from seller.changing import change_settings
from seller.logos import keep_logo
from seller.models import BY_LANGUAGE, SETTINGS, ShopSettings
from seller.settings import shop_settings
from storefront.api.managing import HasManageToken, Strict, objections_by_field
from storefront.api.parsing import LargeJSONParser


class SettingsSerializer(Strict[ShopSettings], serializers.ModelSerializer[ShopSettings]):
    logo = serializers.CharField(
        write_only=True,
        allow_null=True,
        help_text="A PNG, JPEG, WebP or GIF of up to 1 MB, in Base64. Null removes the logo.",
    )
    logo_url = serializers.CharField(read_only=True, help_text="A path on the shop. Empty without a logo.")

    class Meta:
        model = ShopSettings
        fields = (*SETTINGS, "logo_url")
        extra_kwargs = {"vat_percent": {"normalize_output": True}}

    def get_fields(self) -> dict[str, Any]:
        how = "A text for each language code. Those that you leave out stay, and an empty text is removed."
        return super().get_fields() | {
            name: serializers.DictField(child=serializers.CharField(allow_blank=True), help_text=how)
            for name in BY_LANGUAGE
        }

    def validate_logo(self, encoded: str | None) -> str:
        if encoded is None:
            return ""
        try:
            return keep_logo(b64decode("".join(encoded.split()), validate=True))
        except ValueError:
            raise serializers.ValidationError("Give the file in Base64.") from None


@extend_schema(tags=["manage"], request=SettingsSerializer, responses=SettingsSerializer)
class Settings(APIView):
    permission_classes = (HasManageToken,)
    parser_classes = (LargeJSONParser,)

    @extend_schema(summary="Read the shop's settings")
    def get(self, request: Request) -> Response:
        return Response(SettingsSerializer(shop_settings()).data)

    @extend_schema(summary="Change settings")
    def patch(self, request: Request) -> Response:
        """Only the given ones change, at once and in every process. If one value is bad, none changes."""
        with objections_by_field():
            change_settings(
                body_of(request, SettingsSerializer, partial=True), user_of(request), through_api=True
            )
        return self.get(request)
