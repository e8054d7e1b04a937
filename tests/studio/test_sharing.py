"""Editors invite people to their workspace, and manage its members."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from rest_framework.test import APIClient

from studio.workspaces.models import Invitation, Membership, Token, Workspace
from tests.flows import flow

PASSWORD = "a long test password"


@pytest.fixture
def here(db):
    return f"/api/workspaces/{Workspace.default().pk}"


@pytest.fixture
def sales(db):
    return Workspace.objects.create(name="Sales", slug="sales")


@pytest.fixture
def operator(db):
    client = APIClient()
    client.default_format = "json"
    client.force_login(User.objects.create_superuser("operator"), "django.contrib.auth.backends.ModelBackend")
    return client


def user_of(client):
    return User.objects.get(pk=client.session["_auth_user_id"])


def invite(client, here, role="runner", **more):
    return client.post(f"{here}/invitations/", {"note": "Ann", "role": role, **more}, format="json")


def token_in(invited):
    return invited.json()["url"].partition("/invite#")[2]


def offer(invited):
    return APIClient().post("/api/invitation/", {"token": token_in(invited)}, format="json").json()


def accept(invited, name="ann"):
    account = {"token": token_in(invited), "username": name, "password": PASSWORD}
    return APIClient().post("/api/invitation/accept/", account, format="json").json()


def listed(client, address):
    return client.get(address).json()["results"]


def add_form(client, kind="form", **more):
    made = client.post("/api/flows/", {"document": flow(), **more}).json()["id"]
    client.post(f"/api/flows/{made}/publish/")
    return made, client.post(f"/api/flows/{made}/triggers/", {"kind": kind}).json()["id"]


@pytest.mark.parametrize("role", ["runner", "reviewer", "viewer", "editor"])
def test_an_editor_invites_to_any_role_and_the_link_is_given_once(editor, here, role):
    invited = invite(editor, here, role)
    [waiting] = listed(editor, f"{here}/invitations/")
    assert waiting | {"url": invited.json()["url"]} == invited.json() and "url" not in waiting
    assert (waiting["note"], waiting["role"], waiting["made_by"]) == ("Ann", role, user_of(editor).username)
    session = accept(invited)
    assert ([each["role"] for each in session["workspaces"]], session["user"]["is_administrator"]) == ([role], False)
    assert listed(editor, f"{here}/invitations/") == []
    assert ("ann", role) in [(each["username"], each["role"]) for each in listed(editor, f"{here}/members/")]
    assert "remove the member" in editor.delete(f"{here}/invitations/{waiting['id']}/").json()["error"]


def test_no_invitation_is_for_an_administrator_or_past_the_limit(editor, here, monkeypatch):
    monkeypatch.setattr("studio.routes.sharing.MOST_OPEN_INVITATIONS", 1)
    assert "role" in invite(editor, here, "administrator").json()["fields"]
    assert "is_superuser" in invite(editor, here, is_superuser=True).json()["fields"]
    assert [invite(editor, here).status_code for _ in range(2)] == [201, 400]
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert listed(editor, f"{here}/invitations/") == [] and invite(editor, here).status_code == 201


def test_any_editor_of_the_workspace_withdraws_a_link_and_nobody_else(editor, member, here, sales):
    invited = invite(editor, here)
    there = f"/api/workspaces/{sales.pk}/invitations/"
    stranger = member("editor", sales)
    assert listed(stranger, there) == [] and stranger.delete(f"{there}{invited.json()['id']}/").status_code == 404
    assert member("editor").delete(f"{here}/invitations/{invited.json()['id']}/").status_code == 204
    assert "withdrawn" in accept(invited)["error"]


def reset_password(user):
    user.set_password(PASSWORD)
    user.save()


@pytest.mark.parametrize(
    "lose",
    [
        lambda user: user.memberships.filter(workspace=Workspace.default()).update(role="viewer"),
        lambda user: user.memberships.filter(workspace=Workspace.default()).delete(),
        lambda user: User.objects.filter(pk=user.pk).update(is_active=False),
        reset_password,
        User.delete,
    ],
)
def test_a_link_stops_working_when_its_maker_is_no_longer_an_editor_there(editor, member, operator, here, sales, lose):
    maker = user_of(editor)
    Membership.objects.create(workspace=sales, user=maker, role="editor")
    invited = invite(editor, here, "editor")
    lose(maker)
    assert "a new one" in accept(invited)["error"] and not User.objects.filter(username="ann")
    assert member("viewer", sales).post("/api/invitation/join/", {"token": token_in(invited)}).status_code == 400
    assert listed(operator, f"{here}/invitations/") == []


def test_a_link_from_the_panel_is_its_administrators(operator, editor, here):
    added = {"note": "Bo", "workspace": Workspace.default().pk, "role": "runner"}
    page = operator.post("/admin/workspaces/invitation/add/", added, format="multipart")
    link = {"token": page.context["value"].partition("#")[2]}
    assert [each["made_by"] for each in listed(editor, f"{here}/invitations/")] == ["operator"]
    assert editor.post("/api/invitation/", link).status_code == 200
    User.objects.update(is_superuser=False)
    assert "can no longer invite" in editor.post("/api/invitation/", link).json()["error"]


def test_an_invitation_leads_to_a_form_of_its_workspace_for_as_long_as_that_exists(operator, here, sales):
    made, form = add_form(operator)
    for other in add_form(operator, workspace=sales.pk)[1], add_form(operator, "webhook")[1]:
        assert "no such form" in invite(operator, here, form=other).json()["error"]
    assert "cannot use forms" in invite(operator, here, "viewer", form=form).json()["error"]
    invited = invite(operator, here, form=form)
    assert offer(invited) == {"workspace": "Default", "role": "runner", "form": form}
    assert operator.delete(f"/api/flows/{made}/?force=true").status_code == 204
    assert offer(invited)["form"] is None and accept(invited)["user"]["username"] == "ann"


def test_an_editor_changes_and_removes_members_in_their_workspace_alone(editor, member, here, sales):
    colleague = member("runner")
    Membership.objects.create(workspace=sales, user=user_of(colleague), role="editor")
    address = f"{here}/members/{user_of(colleague).pk}/"

    def roles():
        return [each["role"] for each in colleague.get("/api/session/").json()["workspaces"]]

    assert editor.put(address, {"role": "viewer"}).json()["role"] == "viewer" and roles() == ["viewer", "editor"]
    assert editor.put(address, {"role": "administrator"}).status_code == 400
    assert editor.delete(address).status_code == 204 and roles() == ["editor"]
    # Only an invitation lets someone in.
    assert editor.put(address, {"role": "viewer"}).status_code == 404


def test_only_an_administrator_changes_an_editor_and_nobody_an_administrator(editor, member, operator, here, sales):
    Membership.objects.create(workspace=Workspace.default(), user=user_of(operator), role="viewer")
    member("viewer", sales)
    me, other, administrator = (f"{here}/members/{user_of(each).pk}/" for each in (editor, member("viewer"), operator))
    assert editor.put(other, {"role": "editor"}).json()["can_change"] is False
    for caller, address in [(editor, me), (editor, other), (editor, administrator), (operator, administrator)]:
        assert (caller.put(address, {"role": "runner"}).status_code, caller.delete(address).status_code) == (403, 403)
    seen = [
        (each["role"], each["is_administrator"], each["can_change"]) for each in listed(operator, f"{here}/members/")
    ]
    assert seen == [("editor", True, False), ("editor", False, True), ("editor", False, True)]
    assert operator.delete(other).status_code == 204


def test_a_token_gives_any_role_but_editor(editor, member, here):
    script = APIClient(headers={"Authorization": f"Token {Token.issue(user_of(editor))}"})
    address = f"{here}/members/{user_of(member('runner')).pk}/"
    for role, statuses in {"viewer": (201, 200), "editor": (403, 403)}.items():
        answers = invite(script, here, role), script.put(address, {"role": role}, format="json")
        assert tuple(answer.status_code for answer in answers) == statuses
