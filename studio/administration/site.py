"""The admin panel: who may enter, and how its pages are grouped."""

from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db import DataError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import path, reverse

MOST_WORDS = 100
SECTIONS = {
    "Work": ["run", "ask", "flow", "flowversion", "trigger", "notification", "notice", "usage"],
    "People": ["user", "invitation", "workspace", "token", "accessattempt"],
    "Services": ["storedconnection", "storedmailconnection", "storedsecret"],
}


class Site(admin.AdminSite):
    site_header = site_title = "Loop Studio"
    index_title = "Administration"
    index_template = "admin/overview.html"

    def has_permission(self, request: HttpRequest) -> bool:
        """Its pages show every workspace, so Django's lesser staff have no place here."""
        return bool(request.user.is_active and getattr(request.user, "is_superuser", False))

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **options: Any) -> Any:
            """Django hands filters, searches and chosen ids to the database unchecked."""
            try:
                if len(request.GET.get("q", "").split()) <= MOST_WORDS:
                    return view(request, *args, **options)
                messages.error(request, f"Search for at most {MOST_WORDS} words.")
            except (DataError, OverflowError, ValidationError):
                if not (request.GET or request.POST):
                    raise
                messages.error(request, "A filter or an id in that request cannot be read, so nothing was done.")
            return redirect(request.path)

        return super().admin_view(guarded, cacheable)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """The studio's own page is the only one that takes a password."""
        if self.has_permission(request):
            return redirect("admin:index")
        if request.user.is_active:
            return TemplateResponse(request, "admin/forbidden.html", {"title": "For administrators"}, status=403)
        return redirect(f"/login?{urlencode({'next': request.GET.get('next', '/admin/')})}")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """The studio's own page counts guesses at the current password."""
        return redirect("/account")

    def index(self, request: HttpRequest, extra_context: Any = None) -> TemplateResponse:
        from studio.administration.overview import figures

        return super().index(request, {"figures": figures()})

    def get_urls(self) -> list[Any]:
        from studio.administration.usage import usage_page

        return [path("usage/", self.admin_view(usage_page), name="usage"), *super().get_urls()]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        if app_label or not apps:
            return apps
        pages = {page["object_name"].lower(): page for app in apps for page in app["models"]}
        pages["usage"] = {
            "name": "Usage and cost",
            "object_name": "Usage",
            "admin_url": reverse("admin:usage"),
            "view_only": True,
        }
        return [
            {"name": name, "app_label": name.lower(), "app_url": "/admin/", "models": [pages[each] for each in names]}
            for name, names in SECTIONS.items()
        ]
