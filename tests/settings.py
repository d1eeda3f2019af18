"""The real settings, on a throw-away data folder and with none of the caller's own configuration."""

import atexit
import os
import shutil
import tempfile

_OURS = ("DOMAINSEAL_", "STRIPE_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "SECRET_KEY", "SITE_URL")
# Only `make test-services` looks at these again.
callers_variables = {
    name: os.environ.pop(name)
    for name in list(os.environ)
    if name.startswith(_OURS) and name != "DOMAINSEAL_REFERENCE_DIR"
}

_folder = tempfile.mkdtemp(prefix="domainseal-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(
    DOMAINSEAL_DATA_DIR=_folder, STRIPE_SECRET_KEY="sk_test_suite", STRIPE_WEBHOOK_SECRET="whsec_suite"
)

from config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test's client would list all static files
