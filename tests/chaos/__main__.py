import os
import sys
from importlib import import_module

import django

# These settings make a throw-away data folder, and ignore the caller's own database and keys.
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
sys.exit(import_module("tests.chaos.run").main())
