from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.db import transaction

from orders.people import user_for


@transaction.atomic
def make_owner(email: str, password: str) -> User:
    """Give this address every permission. Whoever can run commands here needs no e-mail to prove it."""
    user = user_for(email)
    user.is_active = user.is_staff = user.is_superuser = True
    user.set_password(password)
    user.save()
    EmailAddress.objects.update_or_create(
        user=user, email=user.email, defaults={"verified": True, "primary": True}
    )
    return user
