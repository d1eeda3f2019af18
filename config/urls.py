from django.contrib import admin
from django.urls import include, path

from config import health, metrics

handler403 = "storefront.views.errors.forbidden"
handler404 = "storefront.views.errors.not_found"
handler500 = "storefront.views.errors.server_error"

urlpatterns = [
    path("healthz", health.alive),
    path("readyz", health.ready),
    path("metrics", metrics.metrics),
    path("", include("payments.urls")),
    path("", include("seller.urls")),
    path("api/v1/", include("accounting.api.urls")),
    path("", include("reconciliation.urls")),
    path("", include("storefront.urls")),
    path("admin/", admin.site.urls),
]
