from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from core.users import user_of
from storefront.models.tokens import ApiToken
from storefront.tokens import revoke


@admin.register(ApiToken)
class ApiTokenAdmin(admin.ModelAdmin[ApiToken]):
    introduction = (
        "Make a token with the command “domainseal api_token EMAIL”, with --staff "
        "to read all sales or --manage to change the shop too. Here you can revoke one."
    )
    fields = list_display = ("user", "last_four", "staff", "manage", "created_at", "revoked_at")
    list_select_related = ("user",)
    search_fields = ("user__email", "=last_four")
    actions = ("revoke",)

    @admin.action(description=_("Revoke the selected tokens"), permissions=["revoke"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[ApiToken]) -> None:
        count = revoke(tokens, user_of(request))
        self.message_user(request, ngettext("%d token revoked.", "%d tokens revoked.", count) % count)

    def has_revoke_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("storefront.revoke_apitoken")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: ApiToken | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: ApiToken | None = None) -> bool:
        return False
