from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User


def user_for(email: str) -> User:
    """The address is the identity: it is also the user name, which the database keeps unique."""
    address = email.strip().lower()
    user, _ = User.objects.get_or_create(
        username=address, defaults={"email": address, "password": make_password(None)}
    )
    return user
