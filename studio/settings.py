import secrets
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ  # type: ignore[import-untyped]

from runtime.documents.file import MAX_FILES
from studio.cluster.addresses import postgresql_at, redis_at
from studio.cluster.homes import application_name
from studio.cluster.redis_thread import TIMEOUTS
from studio.environment import days_to_keep, public_url, seconds_to_stop
from studio.home import kept_key, open_home
from studio.logs import logging_at

env = environ.Env()

HOME = open_home()
WEB_ROOT = Path(__file__).parent / "web"

DEBUG = False
SECRET_KEY = kept_key(HOME, "secret.key", lambda: secrets.token_urlsafe(48))

PUBLIC_URL = public_url(env.str("LOOPSTUDIO_URL", default=""))
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
# Any site can point its own name at 127.0.0.1, and so reach a studio there from a visitor's browser.
# `serve` adds to these by where it listens.
ALLOWED_HOSTS = [".localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(PUBLIC_URL).hostname])]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    # Believed from any address, since a false one only spares its own sender the redirect.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "studio.administration",
    "studio.administration.config.Panel",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "studio.workspaces",
    "studio.storage",
    "studio.connections",
    "studio.secrets",
    "studio.mail",
    "studio.flows",
    "studio.results",
    "studio.runs",
    "studio.asks",
    "studio.notifications",
    "studio.triggers",
    "studio.operations",
    "studio.console",
]
MIDDLEWARE = [
    "studio.pages.HealthCheck",
    "studio.security.KnownHosts",
    "django.middleware.security.SecurityMiddleware",
    "studio.security.ContentSecurityPolicy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "studio.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "studio.sqlite3",
        "OPTIONS": {
            # A transaction that starts by reading cannot wait for the write lock later; it fails as "locked".
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # FULL, so that a recorded call survives a power cut too.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
}
if database_url := env.str("DATABASE_URL", default=""):
    DATABASES["default"] = postgresql_at(database_url, application_name(SECRET_KEY))
# Only a few lasting threads use the database.
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

DATA_UPLOAD_MAX_NUMBER_FILES = MAX_FILES
# Each file may come with its folder, and be left out.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2 * MAX_FILES + 100
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "studio.api.uploads.ClosingUploadHandler",
]
MEDIA_ROOT = HOME / "files"
STORAGES = {
    "default": {"BACKEND": "studio.storage.folders.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"

_keep_days = env.str("LOOPSTUDIO_KEEP_DAYS", default="")
KEEP_DAYS = days_to_keep(_keep_days, "LOOPSTUDIO_KEEP_DAYS") if _keep_days else 0
STOP_SECONDS = seconds_to_stop(env.str("LOOPSTUDIO_STOP_SECONDS", default=""))

LOGIN_URL = LOGOUT_REDIRECT_URL = "/login"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
# Cookies are shared between the ports of a host, where another Django site may be running.
SESSION_COOKIE_NAME = "loopstudio_session"
# By name and address together, so that nobody can lock out an office or someone else's account.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_CALLABLE = "studio.workspaces.authentication.locked_out"
AXES_CLIENT_IP_CALLABLE = "studio.workspaces.authentication.client_address"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "studio.workspaces.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["studio.api.bodies.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "studio.api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "studio.api.errors.error_response",
    # OPTIONS would describe a route to anyone who is logged in, and look its object up without asking who may see it.
    "DEFAULT_METADATA_CLASS": None,
    "URL_FORMAT_OVERRIDE": None,
    # Escaped, since users' text may hold lone surrogates, which UTF-8 cannot.
    "UNICODE_JSON": False,
}
SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "Loop Studio",
    "VERSION": "1",
    "SERVE_PERMISSIONS": ["studio.workspaces.access.MayLookUp"],
    "SERVE_INCLUDE_SCHEMA": False,
    # Without the usual hook, enums stay inline: several fields are called "status", each with its own values.
    "POSTPROCESSING_HOOKS": ["studio.api.errors.with_errors"],
}

# A socket may watch a paused run for weeks, and must not drop out of its group meanwhile.
CHANNEL_LAYERS: dict[str, Any] = {
    "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"group_expiry": 10**9}}
}
if REDIS_URL := env.str("REDIS_URL", default=""):
    REDIS_URL = redis_at(REDIS_URL)
    # Not the core layer, which drops messages past 100 and closes idle connections.
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": REDIS_URL, **TIMEOUTS}], "prefix": "loopstudio"},
    }

LOGGING = logging_at(env.str("LOOPSTUDIO_LOG", default="").upper() or "INFO")
