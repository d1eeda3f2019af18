from allauth.account import views as allauth
from django.urls import include, path, re_path
from django.views.generic import TemplateView

from storefront.views import (
    buying,
    catalogue,
    crawlers,
    invoices,
    leases,
    offers,
    orders,
    personal_data,
    receipts,
    sign_in,
    staff_sign_in,
    watching,
)

order_patterns = [
    path("", orders.order_page, name="order"),
    path("return/", orders.returned, name="return"),
    path("pay/", orders.pay, name="pay"),
    path("pro-forma/", receipts.pro_forma, name="pro_forma"),
    path("cancel/", orders.cancel, name="cancel"),
    path("destination/", orders.destination, name="destination"),
    path("code/", orders.code, name="code"),
    path("received/", orders.received, name="received"),
    path("problem/", orders.problem, name="problem"),
    path("terms/", orders.terms, name="order_terms"),
    path("receipt/", receipts.receipt, name="receipt"),
    path("lease/pay/", leases.pay, name="lease_pay"),
    path("lease/card/", leases.change_card, name="lease_card"),
    path("lease/card/return/", leases.card_returned),
    path("lease/nameservers/", leases.nameservers, name="lease_nameservers"),
    path("lease/end/", leases.end, name="lease_end"),
    path("invoices/<slug:invoice>.pdf", invoices.pdf, name="invoice"),
    path("invoices/correct/", invoices.addressee, name="addressee"),
]

# Only these of allauth's pages exist: nobody signs up, changes an address or resets a password by e-mail.
account_patterns = [
    path("login/", sign_in.ask_for_code, name="account_login"),
    path("login/code/confirm/", sign_in.confirm_code, name="account_confirm_login_code"),
    path("data/", personal_data.download, name="personal_data"),
    path("logout/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("reauthenticate/", allauth.reauthenticate, name="account_reauthenticate"),
    path("invitation/<uidb64>/key/<token>/", staff_sign_in.AcceptInvitation.as_view(), name="invitation"),
    path("2fa/totp/activate/", staff_sign_in.Enrol.as_view()),
    path("2fa/", include("allauth.mfa.urls")),
]

urlpatterns = [
    path("", catalogue.home, name="catalogue"),
    path("browse/", catalogue.browse, name="browse"),
    path("categories/", catalogue.categories, name="categories"),
    path("categories/<path:category>/", catalogue.browse, name="category"),
    path("names/<name>/", catalogue.name, name="name"),
    path("names/<name>/buy/", buying.buy, name="buy"),
    path("names/<name>/offer/", offers.offer, name="offer"),
    path("names/<name>/preview.png", crawlers.picture, name="picture"),
    path("names/<name>/watch/", watching.watch, name="watch"),
    path("private/<token>/", buying.private, name="private"),
    path("offers/", offers.offer_list, name="offers"),
    path("offers/<int:number>/", offers.negotiation, name="negotiation"),
    path("offers/<int:number>/buy/", offers.buy_agreed, name="buy_agreed"),
    path("orders/", orders.order_list, name="orders"),
    path("orders/<number>/", include(order_patterns)),
    path("accounts/", include(account_patterns)),
    path("admin/login/", staff_sign_in.StaffSignIn.as_view(), name="staff_login"),
    path("api/", include("storefront.api.urls")),
    path("terms/", TemplateView.as_view(template_name="storefront/terms.html"), name="terms"),
    path("privacy/", TemplateView.as_view(template_name="storefront/privacy.html"), name="privacy"),
    path("contact/", TemplateView.as_view(template_name="storefront/contact.html"), name="contact"),
    path("robots.txt", crawlers.robots),
    path("sitemap.xml", crawlers.sitemap, name="sitemap"),
    path("sitemap-pages.xml", crawlers.sitemap_pages, name="sitemap_pages"),
    re_path(r"^sitemap-(?P<part>[0-9]{1,9})\.xml$", crawlers.sitemap_part, name="sitemap_part"),
]
