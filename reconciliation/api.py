"""The review queue, read-only, for staff tokens."""

from django.db.models import F, QuerySet
from django.utils import translation
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from accounting.api.formats import OrderQuery
from accounting.api.views import HasStaffToken, order_filter
from core.api import query_of
from orders.models import ReviewCase
from orders.reasons import Reason


class CaseQuery(OrderQuery):
    open = serializers.BooleanField(required=False)
    reason = serializers.ChoiceField(Reason.choices, required=False)


class ReviewCaseSerializer(serializers.Serializer[ReviewCase]):
    id = serializers.IntegerField()
    order = serializers.CharField(source="order_number", allow_null=True)
    reason = serializers.ChoiceField(Reason.choices)
    open = serializers.BooleanField(source="is_open")
    blocking = serializers.BooleanField(help_text="Whether it stops its order while it is open.")
    subject = serializers.CharField()
    opened_at = serializers.DateTimeField()
    due_at = serializers.DateTimeField()
    resolved_at = serializers.DateTimeField(allow_null=True)
    resolution = serializers.SerializerMethodField(help_text="Empty while it is open.")

    def get_resolution(self, case: ReviewCase) -> str:
        """Programs compare these words, so they are never translated."""
        with translation.override(None):
            return case.get_resolution_display()


@extend_schema(tags=["staff"], summary="List review cases", parameters=[CaseQuery])
class ReviewCases(ListAPIView[ReviewCase]):
    """Open and resolved cases, newest first. They are resolved in the admin."""

    permission_classes = (HasStaffToken,)
    serializer_class = ReviewCaseSerializer
    lookup_field = "id"

    def get_queryset(self) -> QuerySet[ReviewCase]:
        query = query_of(self.request, CaseQuery)
        cases = ReviewCase.objects.filter(**order_filter(query))
        if "open" in query:
            cases = cases.filter(resolved_at__isnull=query.pop("open"))
        return cases.filter(**query).annotate(order_number=F("order__number")).order_by("-id")
