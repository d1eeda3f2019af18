from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from storefront.api.document import GeneratedOnce
from storefront.api.domains import Domains, OneDomain, Portfolio
from storefront.api.enquiries import Enquiries
from storefront.api.errors import no_such_endpoint
from storefront.api.invoices import Invoices
from storefront.api.offers import Offers
from storefront.api.orders import Orders
from storefront.api.private_links import PrivateLinks
from storefront.api.sales import Sales
from storefront.api.settings import Settings
from storefront.api.tokens import Tokens
from storefront.api.wires import Payments

router = SimpleRouter()
router.register("orders", Orders, basename="api-order")
router.register("offers", Offers, basename="api-offer")
router.register("invoices", Invoices, basename="api-invoice")
router.register("sales", Sales, basename="api-sale")
router.register("private-links", PrivateLinks, basename="api-private-link")
router.register("enquiries", Enquiries, basename="api-enquiry")
router.register("tokens", Tokens, basename="api-token")
docs = SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name="api/docs.html")

urlpatterns = [
    path("v1/domains/", Domains.as_view()),
    path("v1/domains/<name>/", OneDomain.as_view(), name="api-domain"),
    path("v1/payments/", Payments.as_view()),
    path("v1/portfolio/", Portfolio.as_view()),
    path("v1/settings/", Settings.as_view()),
    path("v1/", include(router.urls)),
    path("v1/schema/", SpectacularAPIView.as_view(generator_class=GeneratedOnce), name="api-schema"),
    path("v1/docs/", docs, name="api-docs"),
    re_path("", no_such_endpoint),
]
