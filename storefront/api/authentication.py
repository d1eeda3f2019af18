from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from storefront.models.tokens import ApiToken


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        usable = ApiToken.objects.filter(revoked_at=None, user__is_active=True).select_related("user")
        token = usable.filter(digest=ApiToken.digest_of(key)).first()
        if token is None:
            raise AuthenticationFailed(_("This token is unknown or has been revoked."))
        return token.user, token
