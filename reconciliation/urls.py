from django.urls import path

from reconciliation.api import ReviewCases

urlpatterns = [path("api/v1/review-cases/", ReviewCases.as_view())]
