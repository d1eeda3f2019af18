from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from seller import colours
from seller.models import Logo
from seller.settings import settings_for_display

FOR_GOOD = "public, max-age=31536000, immutable"


@require_safe
def theme(request: HttpRequest) -> HttpResponse:
    """A stylesheet, since the content security policy allows no style inside a page."""
    shop = settings_for_display()
    caching = FOR_GOOD if request.get_full_path() == shop.theme_url else "no-cache"
    return HttpResponse(colours.stylesheet(shop.accent), "text/css", headers={"Cache-Control": caching})


@require_safe
def logo(request: HttpRequest, digest: str) -> HttpResponse:
    png = get_object_or_404(Logo, digest=digest).png
    headers = {"Cache-Control": FOR_GOOD, "Content-Security-Policy": "default-src 'none'; sandbox"}
    return HttpResponse(png, "image/png", headers=headers)
