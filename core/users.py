from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest


def user_of(request: HttpRequest) -> User:
    """For a view that has already turned away whoever is not signed in."""
    return cast(User, request.user)
