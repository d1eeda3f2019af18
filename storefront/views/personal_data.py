from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from core.users import user_of
from orders.privacy.finding import copy_for
from storefront.views.limits import spend


@never_cache
@require_safe
@login_required
def download(request: HttpRequest) -> JsonResponse:
    spend(request, "download_data")
    return JsonResponse(
        copy_for(user_of(request)),
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": 'attachment; filename="personal-data.json"'},
    )
