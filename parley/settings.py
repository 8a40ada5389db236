"""Parley's settings. What an operator may change comes from the environment: docs/operator.md."""

import hashlib
import os
import tempfile
from email.utils import formataddr
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from csp.constants import NONE, SELF

from accounts.this_machine import own_addresses
from markup.media import FRAME_ORIGINS
from parley import environment

# The wheel keeps templates/, static/ and content/ inside this package; a checkout, beside it.
PACKAGE_DIR = Path(__file__).resolve().parent
BASE_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
CONTENT_DIR = Path(environment.text("PARLEY_CONTENT") or BASE_DIR / "content")
DATA_DIR = environment.data_folder()

SECRET_KEY = environment.secret_key(DATA_DIR)
DEBUG = environment.text("PARLEY_DEBUG") == "1"

SITE_NAME = " ".join(environment.text("PARLEY_NAME", "Parley").split())
SITE_TAGLINE = environment.text("PARLEY_TAGLINE")
SITE_LOGO = environment.picture("PARLEY_LOGO")
SITE_LOGO_URL = "/logo" if SITE_LOGO else ""

# Addresses

PARLEY_URL = environment.origin("PARLEY_URL", "https://learn.example.org")
_https = PARLEY_URL.startswith("https:")
_mail = environment.mail()
_loopback = ["localhost", "127.0.0.1", "[::1]"]
if _host := urlsplit(PARLEY_URL).hostname:
    ALLOWED_HOSTS = [f"[{_host}]" if ":" in _host else _host, *_loopback]
    CSRF_TRUSTED_ORIGINS = [PARLEY_URL]
elif _mail:
    # Links in mail are built from the Host header, so it must be one of this machine's own.
    ALLOWED_HOSTS = [*_loopback, *own_addresses()]
else:
    ALLOWED_HOSTS = ["*"]

# Parley does not speak TLS, so an https address means that a proxy stands in front of it.
_nearby = "127.0.0.0/8 ::1 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7"
TRUSTED_PROXIES = environment.networks("PARLEY_PROXIES", _nearby if _https else "")
CSRF_FAILURE_VIEW = "accounts.csrf.form_expired"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF, "data:", "https:"],
        "media-src": [SELF, "https:"],
        "frame-src": [SELF, *FRAME_ORIGINS],
        "object-src": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

# Serving

THREADS = 64  # per worker; most are for playground streams, which each hold one
CLIENT_TIMEOUT = 30  # seconds for which a client may send, or read, nothing
SANDBOX_URL = environment.origin("PARLEY_SANDBOX_URL", "http://10.0.0.5:8001")
SANDBOX_SOCKET = DATA_DIR / "sandbox.sock"
if len(bytes(SANDBOX_SOCKET)) > 100:
    # The kernel limits a socket's path to about 104 bytes.
    _name = hashlib.sha256(os.fsencode(f"{SECRET_KEY}{DATA_DIR}")).hexdigest()[:16]
    SANDBOX_SOCKET = Path(tempfile.gettempdir(), f"parley-{_name}", "sandbox.sock")

# A 1 MB lesson is up to 3 MB once the browser has percent-encoded it.
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 2**20
MAX_LEARNER_FORM_SIZE = 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATA_UPLOAD_MAX_NUMBER_FILES = 100
MAX_REQUEST_SIZE = 110 * 2**20

# Applications

SOCIALACCOUNT_PROVIDERS = environment.sign_in_providers()

INSTALLED_APPS = [
    "parley",
    "lti",
    "authoring",
    "teaching",
    "jobs",
    "learning",
    "quizzes",
    "playground",
    "courses",
    "accounts",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    *(f"allauth.socialaccount.providers.{name}" for name in SOCIALACCOUNT_PROVIDERS),
    "csp",
    "django_htmx",
    "django_tasks",
    "django_tasks_db",
    "template_partials",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.sitemaps",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "parley.middleware.health.health_middleware",
    "parley.middleware.proxy.proxy_middleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "parley.middleware.compression.CompressionMiddleware",
    "lti.middleware.framing_middleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "parley.middleware.languages.LanguageMiddleware",
    "parley.middleware.input.InputMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "lti.middleware.confining_middleware",
    "learning.middleware.LearnerMiddleware",
]

ROOT_URLCONF = "parley.urls"
WSGI_APPLICATION = "parley.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n"],
            "context_processors": [
                "django.template.context_processors.i18n",
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "learning.context_processors.site",
                "lti.navigation.links",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATIC_ROOT = DATA_DIR / "static"
STATIC_ROOT.mkdir(exist_ok=True)
MATHS_FONTS = Path(str(distribution("ziamath").locate_file("ziamath/fonts")))
STATICFILES_DIRS = [BASE_DIR / "static", ("fonts", MATHS_FONTS)]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"},
    "staticfiles": {"BACKEND": "parley.staticfiles.Storage"},
}
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"()": "parley.logs.LineFormatter"}},
    "filters": {"relay": {"()": "parley.logs.SkipRelayRefusals"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "line"},
        "trouble": {"class": "logging.StreamHandler", "formatter": "line", "level": "WARNING"},
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "parley": {"level": "INFO"},
        "django": {"handlers": [], "level": "WARNING"},
        # Its commands set their own level, and would announce each start and stop.
        "django_tasks_db": {"handlers": ["trouble"], "propagate": False},
        "django.request": {"level": "ERROR", "filters": ["relay"]},
    },
}

TIME_ZONE = "UTC"

# Languages. Each is named in itself, and has a catalogue in parley/locale/.

LANGUAGE_CODE = "en"
LANGUAGES = [
    ("en", "English"),
    ("de", "Deutsch"),
    ("es", "Español"),
    ("ar", "العربية"),
    ("zh-hans", "简体中文"),
]
FORMAT_MODULE_PATH = "parley.locale"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600

# Data

DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# allauth counts failed sign-ins here, so every worker and host must share it.
CACHES = {
    "default": {
        "BACKEND": "accounts.rate_limits.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}

# Mail

MAIL_ENABLED = bool(_mail)
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
EMAIL_TIMEOUT = 10
_sender = formataddr((SITE_NAME, f"parley@{_host or 'localhost'}"))
DEFAULT_FROM_EMAIL = environment.text("EMAIL_FROM", _sender)
globals().update(_mail)

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"

ACCOUNT_ADAPTER = "accounts.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_SIGNUP_FORM_CLASS = "accounts.forms.NameForm"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if MAIL_ENABLED else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = f"[{SITE_NAME}] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "teaching.resets.ResetTokens"
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "code"] if MAIL_ENABLED else ["password"]
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_SESSION_REMEMBER = True
# A whole school can share one IP address, so these count by account. See accounts.rate_limits.
ACCOUNT_RATE_LIMITS = {
    "login": None,
    "login_failed": "10/5m/key",
    "signup": None,
    "reset_password": "5/m/key",
    "reset_password_from_key": None,
}
SOCIALACCOUNT_ADAPTER = "accounts.adapters.SocialAccountAdapter"
