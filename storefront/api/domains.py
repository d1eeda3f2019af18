from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import (
    OpenApiParameter,
    PolymorphicProxySerializer,
    extend_schema,
    extend_schema_view,
)
from rest_framework.generics import ListAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse
from rest_framework.views import APIView

from catalog.editing import add_domain, change_domain
from catalog.models import Domain
from catalog.names import InvalidName, parse_name
from catalog.paging import ready_for_paging
from catalog.search import matching, search
from core.api import body_of, query_of
from core.users import user_of
from storefront import bursts
from storefront.api import domain_formats as formats
from storefront.api.managing import HasManageToken, manages, objections_by_field
from storefront.api.parsing import LargeJSONParser
from storefront.listings import NOT_HELD

API_NAMES = {"name": "domain", "price_minor": "amount_minor"}


class ReadableByAnybody(APIView):
    parser_classes = (LargeJSONParser,)

    def get_permissions(self) -> list[HasManageToken]:
        return [] if self.request.method in SAFE_METHODS else [HasManageToken()]


def _with_holds() -> QuerySet[Domain]:
    return Domain.objects.with_hold().prefetch_related("account")


def _as_the_seller_sees(domain: Domain, status: int = 200) -> Response:
    return Response(formats.OwnDomainSerializer(_with_holds().get(pk=domain.pk)).data, status)


def _actor(request: Request) -> str:
    return f"staff {user_of(request).get_username()}, through the API"


@extend_schema_view(
    get=extend_schema(
        summary="List the names for sale",
        description="Listed names that no order or accepted offer holds, from A to Z. No token is needed.",
        parameters=[formats.DomainQuery],
        auth=[{}],  # type: ignore[list-item]
    )
)
class Domains(ReadableByAnybody, ListAPIView[Domain]):
    serializer_class = formats.DomainSerializer
    lookup_field = "name"

    def get_queryset(self) -> QuerySet[Domain]:
        query = query_of(self.request, formats.DomainQuery)
        featured = {"featured": query.pop("featured")} if "featured" in query else {}
        return search(**query).filter(NOT_HELD, **featured).prefetch_related("account")

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        make = super().list
        return Response(bursts.shared(request, lambda: make(request).data))

    @extend_schema(
        tags=["manage"],
        summary="Add a name",
        request=formats.NewDomainSerializer,
        responses={201: formats.OwnDomainSerializer},
    )
    def post(self, request: Request) -> Response:
        """It is listed unless you give another `status`. A name that is already there gives 400."""
        with objections_by_field(**API_NAMES):
            domain = add_domain(actor=_actor(request), **body_of(request, formats.NewDomainSerializer))
        response = _as_the_seller_sees(domain, 201)
        response["Location"] = reverse("api-domain", [domain.name], request=request)
        return response


@extend_schema(parameters=[OpenApiParameter("name", str, "path", description="In Unicode or as an A-label.")])
class OneDomain(ReadableByAnybody):
    @extend_schema(
        summary="Read a name",
        responses=PolymorphicProxySerializer(
            "AnyDomain", [formats.DomainSerializer, formats.OwnDomainSerializer], None
        ),
        auth=[{}, {"tokenAuth": []}],  # type: ignore[list-item]
    )
    def get(self, request: Request, name: str) -> Response:
        """Anybody reads a listed name's public fields. A manage token reads every field of any name."""
        if manages(request):
            return _as_the_seller_sees(_named(name, Domain.objects.all()))
        domain = _named(name, _with_holds().filter(status=Domain.Status.LISTED))
        return Response(formats.DomainSerializer(domain).data)

    @extend_schema(
        tags=["manage"],
        summary="Change a name",
        request=formats.DomainChangeSerializer,
        responses=formats.OwnDomainSerializer,
    )
    def patch(self, request: Request, name: str) -> Response:
        """Only the given fields change. An order that is already placed keeps its price."""
        domain, values = _named(name, Domain.objects.all()), body_of(request, formats.DomainChangeSerializer)
        with objections_by_field(**API_NAMES):
            return _as_the_seller_sees(change_domain(domain, _actor(request), **values))


def _named(name: str, among: QuerySet[Domain]) -> Domain:
    try:
        return get_object_or_404(among, name=parse_name(name, allow_reserved=True).ascii)
    except InvalidName:
        raise Http404 from None


@extend_schema(tags=["manage"], summary="List all your names", parameters=[formats.PortfolioQuery])
class Portfolio(ListAPIView[Domain]):
    """Listed or not, with every field, from A to Z."""

    permission_classes = (HasManageToken,)
    serializer_class = formats.OwnDomainSerializer
    lookup_field = "name"

    def get_queryset(self) -> QuerySet[Domain]:
        query = query_of(self.request, formats.PortfolioQuery)
        return ready_for_paging(_with_holds().filter(matching(query.pop("q", "")), **query).order_by("name"))
