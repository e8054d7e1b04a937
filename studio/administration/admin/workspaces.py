from importlib import import_module
from typing import Any

from axes.models import AccessFailureLog, AccessLog
from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AdminTextInputWidget
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import AdminUserCreationForm, UserChangeForm
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse

from studio.administration.forms import ModelForm
from studio.administration.pages import Page, Rows, badge
from studio.flows.models import Flow
from studio.workspaces.invitations import issue_link, state_of
from studio.workspaces.models import Invitation, Membership, Token, Workspace
from studio.workspaces.people import NAME_TAKEN, account_address, namesakes

# This app is listed first, for its templates, so axes has not registered its pages yet.
import_module("axes.admin")
admin.site.unregister([User, Group, AccessLog, AccessFailureLog])


class MembershipInline(Rows):
    model = Membership
    verbose_name, verbose_name_plural = "role", "roles"
    extra = 1


class AccountForm(ModelForm):
    email = forms.CharField(label="Mail address", required=False, widget=AdminTextInputWidget)

    def clean_email(self) -> str:
        return account_address(self.cleaned_data["email"])

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if name != self.instance.username and set(namesakes(name)) - {self.instance.pk}:
            raise forms.ValidationError(f"{NAME_TAKEN} Choose another.")
        return name


class NewPersonForm(AccountForm, AdminUserCreationForm):  # type: ignore[type-arg]
    pass


class PersonForm(AccountForm, UserChangeForm):  # type: ignore[type-arg]
    is_active = forms.BooleanField(
        label="Active",
        required=False,
        help_text="Unticking it ends their logins and deletes their tokens and open invitations for good.",
    )
    is_superuser = forms.BooleanField(
        label="Administrator", required=False, help_text="Opens this panel, and is an editor in every workspace."
    )


@admin.register(User)
class PersonAdmin(Page, UserAdmin):  # type: ignore[type-arg]
    form, add_form = PersonForm, NewPersonForm
    change_user_password_template = "admin/reset_password.html"
    list_display = ["username", "email", "roles", "is_active", "last_login"]
    list_filter = ["is_active", "memberships__workspace", "memberships__role"]
    fieldsets = [(None, {"fields": ["username", "password", "email", "is_active", "is_superuser", "last_login"]})]
    add_fieldsets = [(None, {"fields": ["username", "email", "usable_password", "password1", "password2"]})]
    filter_horizontal = ()
    inlines = [MembershipInline]
    actions = None

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("memberships__workspace")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Nobody can shut themselves out, so one administrator always remains."""
        return ["last_login", *(["is_active", "is_superuser"] if obj == request.user else [])]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(obj != request.user)

    def roles(self, user: User) -> str:
        roles = [f"{each.role} in {each.workspace}" for each in user.memberships.all()]
        return "administrator" if user.is_superuser else ", ".join(roles) or "-"


@admin.register(Workspace)
class WorkspaceAdmin(Page):
    list_display = ["name", "members", "created_at"]
    prepopulated_fields = {"slug": ["name"]}
    search_fields = ["name"]
    inlines = [MembershipInline]
    actions = None

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form = super().get_form(request, obj, change, **options)
        # Commands find the default workspace by it.
        form.base_fields["slug"].disabled = bool(obj and obj.is_default)
        return form

    def has_delete_permission(self, request: HttpRequest, obj: Workspace | None = None) -> bool:
        """Flows keep it in being, and Django would say so by listing every one of their runs and questions."""
        return obj is not None and not obj.is_default and not Flow.with_deleted().filter(workspace=obj).exists()

    def members(self, workspace: Workspace) -> int:
        return workspace.memberships.count()


class ShownOnce(Page):
    """Can be made and deleted, but not changed."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any) -> Any:
        plain = {"show_save_and_continue": False, "show_save_and_add_another": False}
        return super().render_change_form(request, context | plain, *args, **options)


@admin.register(Invitation)
class InvitationAdmin(ShownOnce):
    """Deleting an invitation withdraws it."""

    list_display = ["note", "workspace", "role", "state", "made_by", "used_by", "expires_at"]
    list_filter = ["workspace", "role"]
    list_select_related = ["workspace", "made_by", "used_by"]
    fields = ["note", "workspace", "role"]

    def state(self, invitation: Invitation) -> str:
        return badge(state_of(invitation))

    def save_model(self, request: HttpRequest, obj: Invitation, form: Any, change: bool) -> None:
        obj.made_by_id = request.user.pk
        super().save_model(request, obj, form, change)

    def response_add(self, request: HttpRequest, obj: Invitation, post_url_continue: Any = None) -> HttpResponse:
        advice = f"Send this link. It makes one person {obj.role} in {obj.workspace}, and lasts a week."
        return self.shown_once(request, str(obj), issue_link(request, obj), advice)


@admin.register(Token)
class TokenAdmin(ShownOnce):
    """Deleting a token revokes it."""

    list_display = ["__str__", "user", "created_at"]
    fields = ["user", "name"]
    search_fields = ["user__username", "name", "ending"]

    def response_add(self, request: HttpRequest, obj: Token, post_url_continue: Any = None) -> HttpResponse:
        advice = f"Scripts that send “Authorization: Token …” with it act as {obj.user}."
        return self.shown_once(request, f"Token for {obj.user}", obj.issue_key(), advice)
