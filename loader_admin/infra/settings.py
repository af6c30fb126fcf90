"""Every setting comes from the environment. docs/running/deployment.md lists the variables."""

from datetime import timedelta
from pathlib import Path

import environ

from loader_admin.infra.environment import (
    mail_domain,
    open_data_folder,
    read_address,
    read_days,
    read_limits,
    read_mail_settings,
)

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parents[1]
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR / "_bundled" if (PACKAGE_DIR / "_bundled").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.str("LOADER_DATA_DIR", "") or "loader-data").expanduser().resolve()

_generated_key = open_data_folder(DATA_DIR)
SECRET_KEY = env.str("LOADER_SECRET_KEY", "") or _generated_key
DEBUG = env.bool("LOADER_DEBUG", False)
ALLOWED_HOSTS = env.list("LOADER_ALLOWED_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])
LIMITS = read_limits()
KEEP_RESULTS_DAYS = read_days("LOADER_KEEP_RESULTS_DAYS", 30)
# Whether only this machine can reach the server. `serve` sets it.
ON_LOOPBACK = False
PREPROCESSOR_HOSTS = env.list("LOADER_PREPROCESSOR_HOSTS", default=[])
OUTBOUND_HOSTS = env.list("LOADER_OUTBOUND_HOSTS", default=[])
FOLDERS = env.list("LOADER_FOLDERS", default=[])
# What the links in notices start with. Unless it is given, `serve` gives its own address.
BASE_URL = (env.str("LOADER_BASE_URL", "") or "http://127.0.0.1:8080").rstrip("/")

CAN_MAIL = bool(env.str("EMAIL_URL", ""))
globals().update(read_mail_settings())
EMAIL_TIMEOUT = LIMITS.silence_seconds
DEFAULT_FROM_EMAIL = env.str("LOADER_MAIL_FROM", "") or f"Loader Admin <loader-admin@{mail_domain(BASE_URL)}>"

INSTALLED_APPS = [
    "loader_admin.infra.application.Application",
    # Only for its stored log of changes to users, whose rows must go when their user does.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]

MIDDLEWARE = [
    "loader_admin.web.home.views.health_first",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "loader_admin.web.common.submissions.ActOnce",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "loader_admin.web.urls"
# A loader's form has two fields for each mapping, and a file may have 2,000 columns.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "loader_admin.infra.access.rights",
            ],
            "libraries": {
                "console": "loader_admin.web.common.tags",
                "fields": "loader_admin.web.editors.tags",
                **{
                    area: f"loader_admin.web.{area}.tags"
                    for area in ("catalog", "processes", "review", "schema", "suppliers", "trace", "transfers")
                },
            },
        },
    }
]
# A message in a cookie lets the page that shows it stay read-only.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
STORAGES = {
    "default": {"BACKEND": "loader_admin.infra.storage.GuardedStorage"},
    "configured": {
        "BACKEND": env.str("LOADER_STORAGE", "django.core.files.storage.FileSystemStorage"),
        "OPTIONS": env.json("LOADER_STORAGE_OPTIONS", {}),
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = DATA_DIR / "files"

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "catalog.sqlite3"}}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A large load holds the write lock for many seconds: other writers wait for it, and readers never do.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 600,
        "init_command": (
            "PRAGMA page_size=16384; PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=67108864;"
            "PRAGMA temp_store=MEMORY"
        ),
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or f"sqla+sqlite:///{DATA_DIR / 'broker.sqlite3'}"
BROKER_IS_EMBEDDED = CELERY_BROKER_URL.startswith("sqla+sqlite")
# On SQLite, workers would wait for each other's writes to the database and to the broker.
SHARES_CHUNKS = "postgresql" in DATABASES["default"]["ENGINE"] and not BROKER_IS_EMBEDDED
# Fetches, deliveries and notices have a queue and workers of their own, so that no load waits for another machine.
TRANSFER_QUEUE = "loader-admin-transfers"
# Named here, because `services.jobs` lies below the services whose jobs it runs.
JOB_KINDS = [
    "loader_admin.services.processes.running.ProcessJob",
    "loader_admin.services.processes.preprocessor.CallbackTimeout",
    "loader_admin.services.processes.sharing.ChunkJob",
    "loader_admin.services.processes.housekeeping.HousekeepingJob",
    "loader_admin.services.catalog.words.IndexJob",
    "loader_admin.services.events.timers.ScheduleJob",
    "loader_admin.services.events.timers.ExpectationJob",
    "loader_admin.services.fetching.running.FetchJob",
    "loader_admin.services.delivery.exports.DeliveryJob",
    "loader_admin.services.delivery.notices.NoticeJob",
    "loader_admin.services.delivery.downloads.DownloadJob",
]

USE_TZ = True
USE_I18N = False
TIME_ZONE = env.str("LOADER_TIME_ZONE", "UTC")

# Not implied by LOADER_HTTPS: a proxy that does not set X-Forwarded-For passes on the one that a client made up.
PROXY_ADDRESS = read_address("LOADER_PROXY_ADDRESS")
if env.bool("LOADER_HTTPS", False):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"outages": {"()": "loader_admin.infra.outages.WithoutTraceback"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["outages"]}},
    "root": {"handlers": ["stderr"], "level": env.str("LOADER_LOG_LEVEL", "WARNING")},
}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{check}Validator"}
    for check in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTH_PASSWORD_VALIDATORS.append({"NAME": "loader_admin.services.accounts.lockouts.EndLockout"})
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
# Both together, so that one person's slips do not lock out an office behind one address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = True
AXES_ENABLE_ADMIN = False
KNOX_TOKEN_MODEL = "loader_admin.ApiToken"
# Its migrations would make a table for the model that ours replaces.
MIGRATION_MODULES = {"knox": None}

REST_FRAMEWORK = {
    # Tokens come first, which makes the answer to a stranger 401 rather than 403.
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "loader_admin.api.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["loader_admin.infra.access.HasRole"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "loader_admin.api.requests.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_FILTER_BACKENDS": [
        "django_filters.rest_framework.DjangoFilterBackend",
        "rest_framework.filters.SearchFilter",
    ],
    "DEFAULT_PAGINATION_CLASS": "loader_admin.api.requests.Pages",
    "DEFAULT_SCHEMA_CLASS": "loader_admin.api.openapi.SchemaWithRefusals",
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "loader_admin.api.requests.OwnFormat",
    "EXCEPTION_HANDLER": "loader_admin.api.requests.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Loader Admin",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_PERMISSIONS": REST_FRAMEWORK["DEFAULT_PERMISSION_CLASSES"],
    "SERVE_INCLUDE_SCHEMA": False,
    # Without the default hook, which renames enums, which pydantic has named already.
    "POSTPROCESSING_HOOKS": ["loader_admin.api.openapi.add_refusals"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}
