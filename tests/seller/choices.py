from io import BytesIO

from django.contrib.auth.models import User
from PIL import Image

from seller.changing import change_settings


def choose(**values):
    """Change the shop's settings, as an owner would."""
    owner, _ = User.objects.get_or_create(username="chooser@example.com")
    return change_settings(values, owner)


def picture(size=(64, 32), kind="PNG", mode="RGB", colour="navy", **details):
    Image.new(mode, size, colour).save(file := BytesIO(), kind, **details)
    return file.getvalue()
