from django.urls import include, path

from reconciliation.metrics import metrics

urlpatterns = [
    path("metrics", metrics),
    path("api/v1/", include("reconciliation.api.urls")),
]
