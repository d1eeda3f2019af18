"""Pages: middleware, templates, sign-in and the content security policy."""

from csp.constants import NONE, SELF

from config.local.processes import SOURCE_ROOT
from config.settings import environment as env
from config.settings.core import TRUSTED_PROXIES

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "storefront.language.speak_the_readers_language",
    "core.submissions.middleware.answer_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_structlog.middlewares.RequestMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "storefront.middleware.ContentSecurityPolicy",
    "allauth.account.middleware.AccountMiddleware",
    "storefront.middleware.refuse_nul",
    "storefront.middleware.guard_admin",
    "storefront.middleware.FormsAsTyped",
]
CSRF_FAILURE_VIEW = "storefront.views.errors.stale_form"
MESSAGE_STORAGE = "core.submissions.messages.EachMessageOnce"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [SOURCE_ROOT / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["core.languages.tags", "core.submissions.tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "orders"
ACCOUNT_ADAPTER = "storefront.adapter.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]  # gives the staff's form its password; nobody signs up
ACCOUNT_EMAIL_VERIFICATION = "none"  # the sign-in code or the invitation has proved the address
ACCOUNT_AUTHENTICATED_LOGIN_REDIRECTS = False
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_SESSION_REMEMBER = False  # a password's session ends with the browser
if env.IS_DEMO:
    SESSION_COOKIE_AGE = 10 * 365 * 24 * 3600  # so that moving the demo's clock signs nobody out
# Counted in the database's cache, so they hold across web hosts and while Redis is down.
# The key is the buyer's mailbox. Sign-in codes are counted for each mailbox by `storefront.sign_in_codes`.
ACCOUNT_RATE_LIMITS = {
    "download_data": "10/10m/key",
    "login": "30/m/ip",
    "request_login_code": "20/m/ip,100/h/ip",
    "order": "20/m/key,60/m/ip",
    "discount": "15/10m/key,45/10m/ip",
    "vat_check": "20/10m/key,60/10m/ip",
    "show_code": "10/10m/key,30/d/key",
    "hand_over": "10/10m/key",
    "offer": "10/10m/ip,60/d/ip",
    "negotiate": "30/10m/key",
    "watch": "20/h/key",
}
ALLAUTH_TRUSTED_PROXY_COUNT = TRUSTED_PROXIES
STAFF_NEED_TOTP = env.LIVE
MFA_ADAPTER = "storefront.adapter.SecondFactorAdapter"

# Keeps a private link's address from other sites. "no-referrer" would also blank the Origin that CSRF checks.
SECURE_REFERRER_POLICY = "same-origin"
CHECKOUT_URL = env.address("DOMAINSEAL_CHECKOUT_URL", "https://checkout.stripe.com")
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "form-action": [SELF],
        "base-uri": [NONE],
        "object-src": [NONE],
        "frame-ancestors": [NONE],
    }
}
