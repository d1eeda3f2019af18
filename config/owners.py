from django.contrib.auth.models import User
from django.db import transaction

from orders.people import user_for
from storefront.invitations import make_staff


@transaction.atomic
def make_owner(email: str, password: str) -> User:
    """Give this address every permission. Whoever can run commands here needs no e-mail to prove it."""
    user = user_for(email)
    user.is_superuser = True
    make_staff(user, password)
    return user
