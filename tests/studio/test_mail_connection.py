"""A workspace's mail connection, by the API and by the admin panel."""

import pytest
from django.contrib.auth.models import User

from studio.administration.pages import address_of, list_address
from studio.encryption import KEY_FILE
from studio.mail.models import StoredMailConnection, mail_for
from studio.workspaces.models import Workspace
from tests.mail_server import PASSWORD, USER, MailServer


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path):
    settings.HOME = tmp_path


@pytest.fixture
def route(db):
    return f"/api/workspaces/{Workspace.default().pk}/mail/"


def without_password(settings):
    return {name: value for name, value in settings.items() if name != "password"}


def test_a_password_is_stored_encrypted_used_and_never_given_back(editor, route, smtp):
    assert editor.get(route).json() == {"connection": None}
    assert "no mail server" in editor.post(f"{route}test/").json()["error"]
    saved = editor.put(route, smtp.settings)
    shown = without_password(smtp.settings) | {"from_environment": False, "fault": None}
    assert saved.json() == editor.get(route).json() == {"connection": shown}
    assert PASSWORD not in str(StoredMailConnection.objects.values().get())

    editor.put(route, without_password(smtp.settings) | {"sender": "Sales <sales@example.com>"})
    assert editor.post(f"{route}test/").json() == {"error": None, "sent_to": None}
    assert (smtp.logins, smtp.received) == (1, [])
    assert [editor.delete(route).status_code for _ in range(2)] == [204, 204]
    assert editor.get(route).json() == {"connection": None}


def test_a_saved_password_goes_only_where_it_was_saved_for(editor, route, smtp):
    editor.put(route, smtp.settings)
    with MailServer() as other:
        for moved in [{"host": "localhost"}, {"port": other.port}, {"security": "tls"}, {"user": "other@example.com"}]:
            body = without_password(smtp.settings) | moved
            for answer in editor.put(route, body), editor.post(f"{route}test/", body):
                assert answer.json()["fields"]["password"][0].startswith("Enter the password again"), moved
    assert mail_for(Workspace.default()) == smtp.connection()
    editor.put(route, without_password(smtp.settings) | {"user": ""})
    assert StoredMailConnection.objects.get().encrypted_password == ""


def test_what_is_left_out_is_the_usual(editor, route):
    def saved(**body):
        found = editor.put(route, {"host": " SMTP.Example.com ", "user": USER, "password": " a b ", **body}).json()
        return [found["connection"][name] for name in ("host", "port", "security", "sender", "messages_per_minute")]

    assert saved() == ["smtp.example.com", 587, "starttls", USER, 30]
    assert saved(port=465)[1:3] == saved(security="tls")[1:3] == [465, "tls"]
    assert mail_for(Workspace.default()).password == " a b "


def test_a_wrong_setting_is_refused_at_its_field(editor, route):
    sound = {"host": "smtp.example.com", "user": USER, "password": PASSWORD}
    for wrong, field, words in [
        ({"host": "smtp.example.com:587"}, "host", "without smtp:// or a port"),
        ({"host": f"smtp://me:{PASSWORD}@example.com"}, "host", "only the server's name"),
        ({"port": 70_000}, "port", "65535"),
        ({"security": "none", "host": "localhost"}, "security", "never sent unencrypted"),
        ({"security": "none", "user": "", "password": "", "sender": USER}, "security", "own machine"),
        ({"password": ""}, "password", "both"),
        ({"password": f"{PASSWORD}\n"}, "password", "line break"),
        ({"user": "apikey"}, "sender", "comes from"),
        ({"sender": "a@example.com, b@example.com"}, "sender", "several"),
        ({"verify": False}, "verify", "no such field"),
    ]:
        answer = editor.put(route, sound | wrong)
        assert words in answer.json()["fields"][field][0] and PASSWORD not in answer.text, wrong
    assert not StoredMailConnection.objects.exists()


def test_unsaved_settings_are_tested_and_the_mail_goes_to_the_person_alone(editor, route, smtp):
    def tested(**body):
        return editor.post(f"{route}test/", smtp.settings | body).json()

    assert "refused the login. It said: 535" in tested(password="wrong")["error"]
    assert "Account page" in tested(send=True)["error"]
    User.objects.update(email="me@example.org")
    assert tested(send=True) == {"error": None, "sent_to": "me@example.org"}
    assert [(each.recipients, each.message["To"]) for each in smtp.received] == [(["me@example.org"], "me@example.org")]
    assert not StoredMailConnection.objects.exists()


def test_only_the_default_workspace_gets_the_environments_until_it_stores_its_own(member, route, smtp, monkeypatch):
    for name, value in (smtp.environment | {"LOOPSTUDIO_HTTP_ALLOW": ""}).items():
        monkeypatch.setenv(name, value)
    editor, other = member("editor"), Workspace.objects.create(name="Other", slug="other")
    shown = editor.get(route)
    assert shown.json()["connection"]["from_environment"] and PASSWORD not in shown.text
    assert editor.post(f"{route}test/").json()["error"] is None
    assert member("editor", other).get(f"/api/workspaces/{other.pk}/mail/").json() == {"connection": None}

    assert "password" in editor.put(route, without_password(smtp.settings)).json()["fields"]
    assert not editor.put(route, smtp.settings).json()["connection"]["from_environment"]
    assert "private address" in editor.post(f"{route}test/").json()["error"]


def test_without_its_key_file_the_password_is_asked_for_again(editor, route, smtp, tmp_path):
    editor.put(route, smtp.settings)
    (tmp_path / KEY_FILE).unlink()
    fault = editor.get(route).json()["connection"]["fault"]
    assert "cannot be decrypted" in fault and editor.post(f"{route}test/").json()["error"] == fault
    assert "Enter the password again" in editor.put(route, without_password(smtp.settings)).text
    assert editor.put(route, smtp.settings).json()["connection"]["fault"] is None
    (tmp_path / KEY_FILE).write_text("damaged")
    assert "cannot be encrypted" in editor.put(route, smtp.settings).json()["fields"]["password"][0]


def test_the_admin_panel_keeps_the_same_rules(admin_client, smtp, settings):
    admin_client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
    listing, here = list_address(StoredMailConnection), {"workspace": Workspace.default().pk}
    fields = here | smtp.settings | {"host": "LocalHost", "sender": ""}
    admin_client.post(f"{listing}add/", fields | {"port": ""})
    stored = StoredMailConnection.objects.get()
    assert (stored.host, stored.port, stored.sender) == ("localhost", 587, USER)
    assert "has a mail connection already" in admin_client.post(f"{listing}add/", fields).text

    fields["host"] = "127.0.0.1"
    assert "Enter the password again" in admin_client.post(address_of(stored), without_password(fields)).text
    assert PASSWORD not in admin_client.post(address_of(stored), fields | {"security": "none"}).text
    admin_client.post(address_of(stored), fields)
    admin_client.post(address_of(stored), without_password(fields) | {"messages_per_minute": 5})
    assert mail_for(Workspace.default()) == smtp.connection(sender=USER, messages_per_minute=5)
    assert PASSWORD not in admin_client.get(address_of(stored)).text
    assert "it works" in admin_client.post(listing, {"action": "test", "_selected_action": stored.pk}, follow=True).text
