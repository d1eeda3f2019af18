from django.contrib.auth.models import User

from seller.changing import change_settings


def choose(**values):
    """Change the shop's settings, as an owner would."""
    owner, _ = User.objects.get_or_create(username="chooser@example.com")
    return change_settings(values, owner)
