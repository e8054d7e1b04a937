"""What each route of the API needs of its caller. A route that is not listed fails `test_access.py`."""

import re

from django.contrib.admindocs.views import simplify_regex
from django.urls import URLResolver, get_resolver

NEEDS = {
    # Anyone. These check a password, a one-time link or a webhook's key themselves.
    "nothing": """
        GET,POST,DELETE session/
        POST setup/ invitation/ invitation/accept/ hooks/<key>/
        GET hooks/<key>/runs/<pk>/
    """,
    # Anyone who is logged in. Lists show only what their caller may see.
    "a login": """
        GET flows/ runs/ connections/ secrets/ secrets/environment/ asks/ forms/
        POST asks/answer/ invitation/join/ account/password/
        GET,POST account/tokens/
        PATCH account/
        GET,PUT account/digest/
    """,
    "to be more than a runner": "GET schema/ kinds/ examples/ connections/presets/ triggers/times/",
    "to view somewhere": "GET connections/environment/",
    "to edit somewhere": "POST connections/test/ connections/environment/test/ files/preview/",
    "to own it": "DELETE account/tokens/<pk>/",
    "to run": """
        GET forms/<pk>/
        POST forms/<pk>/files/ forms/<pk>/check/
        GET,POST forms/<pk>/runs/
    """,
    "to have run it": """
        GET forms/<pk>/runs/<run>/ forms/<pk>/runs/<run>/download/
        POST forms/<pk>/runs/<run>/cancel/ forms/<pk>/runs/<run>/retry/
    """,
    "to view": """
        GET flows/<pk>/ flows/<pk>/trials/ flows/<pk>/triggers/ flows/<pk>/versions/ flows/<pk>/versions/<number>/
        GET flows/<pk>/changes/ flows/<pk>/scoring/ flows/<pk>/sample/
        GET flows/<pk>/trial-table/ flows/<pk>/variants/ flows/<pk>/savings/
        POST flows/<pk>/scope/ flows/<pk>/preview/ flows/<pk>/versions/<number>/differences/
        GET connections/<pk>/ secrets/<pk>/
        GET files/<digest>/ files/<digest>/pages/ files/<digest>/pictures/<number>/
        GET runs/<pk>/ runs/<pk>/overview/ runs/<pk>/document/ runs/<pk>/batch/ runs/<pk>/since/ runs/<pk>/edit/
        GET runs/<pk>/iterations/ runs/<pk>/rows/ runs/<pk>/item/ runs/<pk>/steps/ runs/<pk>/trail/ runs/<pk>/map/
        GET runs/<pk>/remaining/ runs/<pk>/failures/ runs/<pk>/failed-calls/ runs/<pk>/insight/ runs/<pk>/compare/
        GET runs/<pk>/unconfirmed-mails/
        GET runs/<pk>/output/ runs/<pk>/variables/ runs/<pk>/steps/<node>/output/
        GET runs/<pk>/corrections/ runs/<pk>/corrections/cell/ runs/<pk>/score/
        GET runs/<pk>/value/ runs/<pk>/value/export/ runs/<pk>/order/
        GET runs/<pk>/columns/ runs/<pk>/export/ runs/<pk>/zip/ runs/<pk>/files/ runs/<pk>/files/<name>
    """,
    "to answer": """
        POST asks/<pk>/answer/ asks/<pk>/check/
        GET asks/<pk>/files/<digest>/ asks/<pk>/files/<digest>/pages/ asks/<pk>/files/<digest>/pictures/<number>/
    """,
    "to edit": """
        POST flows/ connections/ secrets/ examples/<slug>/open/
        PUT,DELETE flows/<pk>/
        POST flows/<pk>/examples/
        PATCH runs/<pk>/
        PUT flows/<pk>/scoring/ flows/<pk>/sample/
        POST flows/<pk>/publish/ flows/<pk>/duplicate/ flows/<pk>/restore/ flows/<pk>/versions/ flows/<pk>/triggers/
        POST flows/<pk>/runs/ flows/<pk>/batches/ flows/<pk>/trials/ flows/<pk>/run-all/
        POST flows/<pk>/variants/trials/
        POST,PUT,DELETE flows/<pk>/attachments/<input>/ flows/<pk>/variants/
        POST flows/<pk>/attachments/<input>/preview/ flows/<pk>/attachments/<input>/copy/
        POST runs/<pk>/pause/ runs/<pk>/resume/ runs/<pk>/cancel/ runs/<pk>/retry/ runs/<pk>/unconfirmed-mails/
        POST runs/<pk>/finish-now/
        PUT,PATCH,DELETE runs/<pk>/edit/
        PATCH,DELETE runs/<pk>/columns/
        POST runs/<pk>/corrections/
        DELETE runs/<pk>/corrections/<correction>/
        PATCH,DELETE connections/<pk>/ secrets/<pk>/ triggers/<pk>/
        GET workspaces/<pk>/members/ workspaces/<pk>/invitations/
        PUT,DELETE workspaces/<pk>/members/<member>/
        POST workspaces/<pk>/invitations/ workspaces/<pk>/mail/test/
        GET,PUT,DELETE workspaces/<pk>/mail/
        DELETE workspaces/<pk>/invitations/<invitation>/
        GET,POST flows/<pk>/notifications/
        PATCH,DELETE notifications/<pk>/
        POST notifications/<pk>/test/
        POST connections/<pk>/test/ triggers/<pk>/address/
    """,
}


def listed_routes():
    lines = [(needs, *line.split()) for needs, text in NEEDS.items() for line in text.strip().splitlines()]
    return {
        (method, f"/api/{path}"): needs
        for needs, methods, *paths in lines
        for method in methods.split(",")
        for path in paths
    }


def served_routes(patterns=None, before=""):
    """Each address that the studio serves, with its view."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        written = before + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from served_routes(pattern.url_patterns, written)
        else:
            yield re.sub(r"<\w+:", "<", simplify_regex(written)), pattern.callback


def methods_of(view):
    handled = getattr(view, "actions", None) or [name for name in view.cls.http_method_names if hasattr(view.cls, name)]
    return {name.upper() for name in handled} - {"HEAD", "OPTIONS"}
