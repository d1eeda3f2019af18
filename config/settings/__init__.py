"""Django's settings, read from the environment. docs/reference.md lists them."""

from config.settings.api import *
from config.settings.core import *
from config.settings.logs import *
from config.settings.queues import *
from config.settings.shop import *
from config.settings.web import *
