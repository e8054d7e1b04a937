"""Bases for the admin panel's pages."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html

from graph.problems import Refusal
from studio.workspaces.models import setup_lock

if TYPE_CHECKING:
    BasePage = admin.ModelAdmin[Any]
    Rows = admin.TabularInline[Any, Any]
else:
    BasePage = admin.ModelAdmin
    Rows = admin.TabularInline

# In the session: digests of the latest forms whose answer was shown only once.
SENT_FORMS, MOST_SENT_FORMS = "sent_forms", 20


class Page(BasePage):
    change_form_template = "admin/thing.html"
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def buttons(self, thing: Any) -> Iterable[str]:
        """The list's actions that also stand on this thing's own page."""
        return ()

    def changeform_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        if request.method == "POST" and _form_digest(request) in request.session.get(SENT_FORMS, ()):
            messages.warning(request, "This form was sent before, so nothing was added. Its key is shown only once.")
            return redirect(list_address(self.model))
        with setup_lock() if request.method == "POST" else nullcontext():
            return super().changeform_view(request, *args, **options)

    @setup_lock()
    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        super().delete_model(request, obj)

    @setup_lock()
    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        super().delete_queryset(request, queryset)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> HttpResponse:
        thing, actions = context["original"], self.get_actions(request)
        context["buttons"] = [actions[name] for name in self.buttons(thing)] if thing else []
        return super().render_change_form(request, context, *args, **options)

    def act_on_each(self, request: HttpRequest, things: Iterable[Any], act: Callable[[Any], str]) -> HttpResponse:
        """Says what `act` says of each thing, or why it refused, and leads back to where the action was chosen."""
        back = request.get_full_path()
        for thing in things:
            back = address_of(thing) if "own_page" in request.POST else back
            try:
                messages.success(request, format_html("{}: {}", link(thing), act(thing)))
            except Refusal as refusal:
                messages.error(request, format_html("{}: {}", link(thing), refusal))
        return redirect(back)

    def shown_once(self, request: HttpRequest, title: str, value: str, advice: str) -> TemplateResponse:
        """Answers in place, since a message would carry the value in a cookie. So a reload sends the form again."""
        if digest := _form_digest(request):
            request.session[SENT_FORMS] = [*request.session.get(SENT_FORMS, ()), digest][-MOST_SENT_FORMS:]
        context = {**self.admin_site.each_context(request), "opts": self.opts}
        return TemplateResponse(
            request, "admin/shown_once.html", {**context, "title": title, "value": value, "advice": advice}
        )


def _form_digest(request: HttpRequest) -> str | None:
    """Django masks the CSRF token anew for each page, so two forms that were filled in alike still differ."""
    if "csrfmiddlewaretoken" not in request.POST:
        return None
    return hashlib.sha256((request.path + request.POST.urlencode()).encode()).hexdigest()


class CredentialPage(Page):
    """For connections and secrets, whose deletion says what it would stop."""

    delete_confirmation_template = delete_selected_confirmation_template = "admin/delete_credentials.html"

    def uses(self, stored: Any) -> str:
        raise NotImplementedError

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django deletes nothing while the last of these is filled, also if a use began after the question."""
        listed, counts, lacking, _ = super().get_deleted_objects(objs, request)
        unconfirmed = [] if "force" in request.POST else objs
        in_use = [f"“{each}” is in use. {uses}" for each in unconfirmed if (uses := self.uses(each))]
        return listed, counts, lacking, in_use


class ReadOnly:
    """For what only the studio itself makes and changes."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class Undeletable:
    """For what other records depend on."""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def address_of(thing: Any) -> str:
    return reverse(f"admin:{thing._meta.app_label}_{thing._meta.model_name}_change", args=[thing.pk])


def list_address(model: Any, **filters: Any) -> str:
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist", query=filters)


def link(thing: Any) -> str:
    return format_html('<a href="{}">{}</a>', address_of(thing), thing)


def badge(status: str, label: str = "") -> str:
    return format_html('<span class="badge badge-{}">{}</span>', status, label or status.capitalize())
