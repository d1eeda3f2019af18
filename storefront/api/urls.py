from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from storefront.api.document import GeneratedOnce
from storefront.api.domains import Domains
from storefront.api.errors import no_such_endpoint
from storefront.api.orders import Orders

router = SimpleRouter()
router.register("orders", Orders, basename="api-order")
docs = SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name="api/docs.html")

urlpatterns = [
    path("v1/domains/", Domains.as_view()),
    path("v1/", include(router.urls)),
    path("v1/schema/", SpectacularAPIView.as_view(generator_class=GeneratedOnce), name="api-schema"),
    path("v1/docs/", docs, name="api-docs"),
    re_path("", no_such_endpoint),
]
