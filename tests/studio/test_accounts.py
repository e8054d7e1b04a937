from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils import timezone
from rest_framework.test import APIClient

from studio.administration.pages import address_of
from studio.workspaces.invitations import setup_token
from studio.workspaces.models import Invitation, Membership, Token, Workspace
from tests.flows import flow

DOCUMENT = flow()
LOGIN = {"username": "first", "password": "a long test password"}


def post(client, path, **body):
    return client.post(f"/api/{path}/", body, format="json")


def logged_in():
    client = APIClient()
    assert post(client, "session", **LOGIN).status_code == 200
    return client


@pytest.fixture
def invitation(db):
    return Invitation(note="A colleague", workspace=Workspace.objects.create(name="Sales", slug="s"), role="reviewer")


def test_a_token_is_stored_hashed_and_dies_with_its_user(db):
    user = User.objects.create_user("script")
    token = Token.issue(user)
    client = APIClient(headers={"Authorization": f"Token {token}"})
    assert client.get("/api/flows/").status_code == 200 and token[3:20] not in str(list(Token.objects.values()))
    User.objects.update(is_active=False)
    assert client.get("/api/flows/").status_code == 401


def test_the_setup_link_works_once_and_only_whole(db):
    client, token = APIClient(), setup_token()

    def set_up(**changes):
        return client.post("/api/setup/", {"token": token, **LOGIN, **changes}, format="json").json()

    assert "not valid" in set_up(token=token[:-1])["error"]
    assert "password" in set_up(password="password")["fields"]
    # Each of these signs is stored as two letters.
    assert "150 characters" in set_up(username="\ufb01" * 100)["error"]
    assert set_up()["workspaces"] == [{"id": Workspace.default().pk, "name": "Default", "role": "editor"}]
    assert "has been used" in set_up(username="second")["error"]


def test_another_site_cannot_log_anyone_in_or_act_for_them(db):
    user = User.objects.create_superuser(**LOGIN)
    client = APIClient(enforce_csrf_checks=True)
    assert client.post("/api/session/", LOGIN, format="json").status_code == 403
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    assert client.post("/api/flows/", {"document": DOCUMENT}, format="json").status_code == 403


def test_guessing_locks_out_that_name_from_that_address_only(db):
    User.objects.create_user(**LOGIN)

    def log_in(address, **changes):
        return APIClient().post("/api/session/", LOGIN | changes, format="json", REMOTE_ADDR=address).status_code

    assert [log_in("127.0.0.2", password="wrong") for _ in range(10)] == [400] * 9 + [429]
    assert (log_in("127.0.0.2"), log_in("127.0.0.3")) == (429, 200)


def test_an_invitation_makes_one_account_with_its_role(invitation):
    token, client = invitation.issue_key(), APIClient()
    User.objects.create_user("Taken")
    assert token[4:20] not in str(list(Invitation.objects.values()))
    assert post(client, "invitation", token=token).json() == {"workspace": "Sales", "role": "reviewer", "form": None}

    def accept(**changes):
        return post(client, "invitation/accept", **{"token": token, **LOGIN, **changes}).json()

    assert "not valid" in accept(token=token[:-1])["error"]
    assert "Someone has this name" in accept(username="taken")["fields"]["username"][0]
    assert "password" in accept(password="12345678")["fields"]
    session = accept()
    assert session["user"] == {"username": "first", "email": "", "is_administrator": False}
    assert session["workspaces"] == [{"id": invitation.workspace_id, "name": "Sales", "role": "reviewer"}]
    assert "has been used" in accept(username="second")["error"]
    assert (User.objects.count(), Membership.objects.count()) == (2, 1)


def test_an_invitation_adds_a_role_to_an_account_but_changes_none(invitation, member):
    token = invitation.issue_key()
    assert "already in Sales" in post(member("editor", invitation.workspace), "invitation/join", token=token).text
    roles = post(member("viewer"), "invitation/join", token=token).json()["workspaces"]
    assert [(each["name"], each["role"]) for each in roles] == [("Default", "viewer"), ("Sales", "reviewer")]


def test_an_invitation_expires(invitation):
    invitation.expires_at = timezone.now() - timedelta(seconds=1)
    assert "expired" in post(APIClient(), "invitation/accept", token=invitation.issue_key(), **LOGIN).json()["error"]
    assert not User.objects.exists()


def test_changing_a_password_needs_the_old_one_and_ends_other_logins(db):
    User.objects.create_user(**LOGIN)
    here, elsewhere, new = logged_in(), logged_in(), "another long password"
    assert "current" in post(here, "account/password", current="wrong", password=new).json()["fields"]
    assert "password" in post(here, "account/password", current=LOGIN["password"], password="short").json()["fields"]
    assert post(here, "account/password", current=LOGIN["password"], password=new).status_code == 204
    assert (here.get("/api/flows/").status_code, elsewhere.get("/api/flows/").status_code) == (200, 401)
    assert post(APIClient(), "session", username="first", password=new).status_code == 200


def test_guesses_at_the_current_password_are_throttled_like_logins(db):
    User.objects.create_user(**LOGIN)
    client = logged_in()
    statuses = [post(client, "account/password", current="x", password="a new long one").status_code for _ in range(10)]
    assert statuses == [400] * 9 + [429]


def test_people_make_and_revoke_only_their_own_tokens_and_a_token_makes_none(member):
    person, other = member("viewer"), member("editor")
    made = post(person, "account/tokens", name="Nightly").json()
    script = APIClient(headers={"Authorization": f"Token {made.pop('key')}"})
    assert person.get("/api/account/tokens/").json()["results"] == [made]
    assert other.get("/api/account/tokens/").json()["results"] == []
    assert other.delete(f"/api/account/tokens/{made['id']}/").status_code == 404
    assert (script.get("/api/flows/").status_code, post(script, "account/tokens", name="x").status_code) == (200, 403)
    assert person.delete(f"/api/account/tokens/{made['id']}/").status_code == 204
    assert script.get("/api/flows/").status_code == 401


NO_ROLES = {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}


@pytest.fixture
def panel(db, client):
    client.force_login(User.objects.create_superuser("operator"), "django.contrib.auth.backends.ModelBackend")
    return client


def with_login_and_token():
    """A person, and a function that tells whether their browser and their script are let in."""
    user = User.objects.create_user(**LOGIN)
    clients = logged_in(), APIClient(headers={"Authorization": f"Token {Token.issue(user)}"})
    return user, lambda: [client.get("/api/flows/").status_code == 200 for client in clients]


@pytest.mark.parametrize("in_the_panel", [True, False])
def test_letting_a_person_back_in_revives_no_login_and_no_token(panel, in_the_panel):
    user, let_in = with_login_and_token()
    active = {"username": "first", "is_active": "on", **NO_ROLES}
    panel.post(address_of(user), active | {"email": "first@example.com"})
    assert let_in() == [True, True]
    if in_the_panel:
        panel.post(address_of(user), {"username": "first", **NO_ROLES})
    else:
        User.objects.filter(pk=user.pk).update(is_active=False)
    assert panel.post(address_of(user), active).status_code == 302
    assert let_in() == [False, False] and logged_in() and panel.get("/admin/").status_code == 200


@pytest.mark.parametrize("in_the_panel", [True, False])
def test_a_password_reset_ends_logins_and_tokens(panel, monkeypatch, in_the_panel):
    (user, let_in), new = with_login_and_token(), "another long password"
    if in_the_panel:
        page = f"/admin/auth/user/{user.pk}/password/"
        assert "deletes their API tokens" in panel.get(page).text
        panel.post(page, {"password1": new, "password2": new})
    else:
        monkeypatch.setattr("getpass.getpass", lambda prompt: new)
        call_command("changepassword", "first")
    assert let_in() == [False, False]


def test_changing_your_own_password_keeps_your_tokens(db):
    _, let_in = with_login_and_token()
    post(logged_in(), "account/password", current=LOGIN["password"], password="another long password")
    assert let_in() == [False, True]


def test_a_name_is_the_same_in_any_case_at_login_in_the_lockout_and_in_the_panel(panel):
    User.objects.create_user("Émile", password=LOGIN["password"])

    def log_in(name, password=LOGIN["password"]):
        return post(APIClient(), "session", username=name, password=password)

    assert log_in("éMILE").json()["user"]["username"] == "Émile"
    operator = User.objects.get(username="operator")
    assert "Someone has this name" in panel.post(address_of(operator), {"username": "émile", **NO_ROLES}).text
    assert "Someone has this name" in panel.post("/admin/auth/user/add/", {"username": "émile", **NO_ROLES}).text
    assert [log_in(name, "wrong").status_code for name in ["émile", "ÉMILE"] * 5] == [400] * 9 + [429]


def test_two_accounts_that_differ_only_in_case_both_log_in(db):
    for name in "ann", "Ann":
        User.objects.create_user(name, password=name * 5)
    for name in "ann", "Ann":
        assert post(APIClient(), "session", username=name, password=name * 5).json()["user"]["username"] == name


NOT_ADDRESSES = [
    "ann",
    "ann@example.com, bo@example.com",
    "ann@example.com\nBcc: bo@example.com",
    "a@" + "b." * 200 + "c",
]


@pytest.mark.parametrize("route", ["setup", "invitation/accept"])
def test_a_new_account_takes_one_address_and_a_wrong_one_leaves_the_link_unused(invitation, route):
    token = setup_token() if route == "setup" else invitation.issue_key()
    for wrong in NOT_ADDRESSES:
        assert list(post(APIClient(), route, token=token, email=wrong, **LOGIN).json()["fields"]) == ["email"]
    made = post(APIClient(), route, token=token, email=" Ann@Example.COM ", **LOGIN).json()
    assert made["user"]["email"] == "Ann@example.com"


def test_people_set_and_remove_their_own_address_and_keep_their_tokens(member):
    runner, other = member("runner"), member("editor")
    post(runner, "account/tokens", name="Nightly")

    def addresses_after(**body):
        runner.patch("/api/account/", body)
        return [each.get("/api/session/").json()["user"]["email"] for each in (runner, other)]

    assert addresses_after(email="ann@example.com") == ["ann@example.com", ""]
    for body in [{}, {"email": "bo@example.com", "is_superuser": True}, *({"email": each} for each in NOT_ADDRESSES)]:
        assert addresses_after(**body) == ["ann@example.com", ""]
    assert addresses_after(email="") == ["", ""] and Token.objects.count() == 1


def test_the_panel_holds_an_address_to_the_same_rule(panel):
    new = {"username": "ann", "password1": LOGIN["password"], "password2": LOGIN["password"], **NO_ROLES}
    assert panel.post("/admin/auth/user/add/", new | {"email": "ann@Example.COM"}).status_code == 302
    page = address_of(User.objects.get(email="ann@example.com"))
    for wrong in NOT_ADDRESSES:
        assert list(panel.post(page, new | {"email": wrong}).context["adminform"].form.errors) == ["email"]
