"""robots.txt, the sitemap and the pictures of link previews.

The sitemap's parts are ranges of ids, so none needs a count or an offset.
"""

from collections.abc import Iterable

from django.conf import settings
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.views.decorators.cache import cache_control

from catalog import in_use
from catalog.models import Domain
from seller.settings import shop_settings
from storefront import pictures
from storefront.views.catalogue import public_domain

PART_SIZE = 10_000
PRIVATE = (
    "/accounts/",
    "/admin/",
    "/api/",
    "/orders/",
    "/private/",
    "/names/*/buy/",
    "/names/*/watch/",
    "/?",
    "/browse/?",
    "/categories/*?",
)
_FILLED_PARTS = """
    SELECT part FROM generate_series(0, (SELECT max(id) FROM catalog_domain) / %(size)s) AS part,
    LATERAL (
        SELECT FROM catalog_domain
        WHERE id >= part * %(size)s AND id < (part + 1) * %(size)s AND status = 'listed' ORDER BY id LIMIT 1
    ) AS first_name ORDER BY part
"""

_cached = cache_control(public=True, max_age=3600)


@_cached
def robots(request: HttpRequest) -> HttpResponse:
    closed = PRIVATE if settings.LIVE else ["/"]
    lines = ["User-agent: *", *(f"Disallow: {path}" for path in closed)]
    lines.append(f"Sitemap: {settings.SITE_URL}{reverse('sitemap')}\n")
    return HttpResponse("\n".join(lines), content_type="text/plain")


@_cached
def sitemap(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute(_FILLED_PARTS, {"size": PART_SIZE})
        parts = [reverse("sitemap_part", args=[part]) for (part,) in cursor.fetchall()]
    return _xml("sitemapindex", "sitemap", [reverse("sitemap_pages"), *parts])


@_cached
def sitemap_pages(request: HttpRequest) -> HttpResponse:
    pages = [reverse(page) for page in ("catalogue", "browse", "terms", "privacy", "contact")]
    categories = [reverse("category", args=[each]) for each in in_use.categories()[:PART_SIZE]]
    return _xml("urlset", "url", pages + categories)


@_cached
def sitemap_part(request: HttpRequest, part: str) -> HttpResponse:
    first = int(part) * PART_SIZE
    listed = Domain.objects.filter(id__gte=first, id__lt=first + PART_SIZE, status=Domain.Status.LISTED)
    if not (names := listed.order_by("id").values_list("name", flat=True)):
        raise Http404
    pattern = reverse("name", args=["NAME"])  # once: reversing each address would be most of the work
    return _xml("urlset", "url", (pattern.replace("NAME", name) for name in names))


@_cached
def picture(request: HttpRequest, name: str) -> HttpResponse:
    shown, shop = public_domain(name).display_name, shop_settings()
    if not pictures.can_draw(shown):
        raise Http404
    return HttpResponse(pictures.draw(shown, shop.name, shop.accent), content_type="image/png")


def _xml(root: str, item: str, paths: Iterable[str]) -> HttpResponse:
    entry = f"<{item}><loc>{{}}</loc></{item}>"
    body = format_html(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}\n</{root}>\n',
        root=root,
        entries=format_html_join("\n", entry, ([settings.SITE_URL + path] for path in paths)),
    )
    return HttpResponse(body, content_type="application/xml")
