from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from core.languages.active import active_language
from core.users import user_of
from orders.errors import Refusal
from storefront import watching
from storefront.views.catalogue import public_domain
from storefront.views.limits import spend


@never_cache
@login_required
def watch(request: HttpRequest, name: str) -> HttpResponse:
    """A GET comes from signing in, and only asks."""
    user, domain = user_of(request), public_domain(name)
    try:
        if request.method != "POST":
            watching.check_can_watch(user, domain)
            if not watching.is_watching(user.pk, domain):
                return render(request, "storefront/watch.html", {"domain": domain})
        elif "stop" in request.POST:
            watching.stop(user, domain)
            messages.success(request, _("We will not write to you about this name."))
        else:
            spend(request, "watch")
            watching.start(user, domain, active_language())
    except Refusal as refusal:
        messages.info(request, str(refusal))
    return redirect("name", domain.name)
