from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import body_of
from storefront.api.managing import ID_SHAPE, Filtered, HasManageToken, OfDomain, Strict
from storefront.models import Enquiry


class EnquiryQuery(OfDomain):
    answered = serializers.BooleanField(required=False)


class EnquirySerializer(Strict[Enquiry]):
    id = serializers.IntegerField(read_only=True)
    domain = serializers.CharField(source="domain.name", read_only=True)
    email = serializers.CharField(read_only=True, help_text="Nobody has checked that it is the sender's.")
    message = serializers.CharField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)
    answered = serializers.BooleanField()


@extend_schema(tags=["manage"])
@extend_schema_view(
    list=extend_schema(summary="List enquiries", description="Newest first.", parameters=[EnquiryQuery]),
    retrieve=extend_schema(summary="Read an enquiry"),
)
class Enquiries(Filtered[Enquiry]):
    permission_classes = (HasManageToken,)
    queryset = Enquiry.objects.select_related("domain").order_by("-id")
    serializer_class = EnquirySerializer
    query = EnquiryQuery
    lookup_field, lookup_value_regex = "id", ID_SHAPE

    @extend_schema(summary="Mark an enquiry as answered, or as waiting")
    def partial_update(self, request: Request, id: str) -> Response:
        Enquiry.objects.filter(pk=id).update(**body_of(request, EnquirySerializer, partial=True))
        return self.retrieve(request)
