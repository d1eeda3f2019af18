from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from core.api import body_of
from core.users import user_of
from storefront import tokens
from storefront.api.managing import ID_SHAPE, HasManageToken, Strict
from storefront.models.tokens import ApiToken


class NewTokenSerializer(Strict[None]):
    email = serializers.CharField(source="user")

    def validate_email(self, email: str) -> User:
        return tokens.holder(email)


class TokenSerializer(serializers.Serializer[ApiToken]):
    id = serializers.IntegerField()
    email = serializers.CharField(source="user.email")
    last_four = serializers.CharField()
    staff = serializers.BooleanField()
    manage = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    revoked_at = serializers.DateTimeField(allow_null=True)


class MadeTokenSerializer(TokenSerializer):
    token = serializers.CharField(help_text="Keep it: it is not stored.")


@extend_schema(tags=["manage"])
@extend_schema_view(
    list=extend_schema(summary="List API tokens", description="Newest first."),
    retrieve=extend_schema(summary="Read an API token"),
)
class Tokens(ReadOnlyModelViewSet[ApiToken]):
    permission_classes = (HasManageToken,)
    queryset = ApiToken.objects.select_related("user").order_by("-id")
    serializer_class = TokenSerializer
    lookup_field, lookup_value_regex = "id", ID_SHAPE

    @extend_schema(
        summary="Make a buyer's token", request=NewTokenSerializer, responses={201: MadeTokenSerializer}
    )
    def create(self, request: Request) -> Response:
        """Only the command `api_token` makes staff and manage tokens, so nobody can prolong their rights."""
        secret = ApiToken.issue(body_of(request, NewTokenSerializer)["user"])
        token = self.get_queryset().get(digest=ApiToken.digest_of(secret))
        return Response({**TokenSerializer(token).data, "token": secret}, 201)

    @extend_schema(summary="Revoke an API token", request=None)
    @action(detail=True, methods=["post"])
    def revoke(self, request: Request, id: str) -> Response:
        tokens.revoke(ApiToken.objects.filter(pk=id), user_of(request))
        return self.retrieve(request)
