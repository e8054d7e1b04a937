"""What PostgreSQL is stricter about than SQLite."""


def test_a_filter_with_nul_is_refused_in_words(transactional_db, admin_user, client):
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    assert "cannot be read" in client.get("/admin/workspaces/workspace/?name=%00", follow=True).text


def test_a_wrong_password_is_counted_whatever_a_proxy_calls_its_sender(db, client, settings):
    settings.AXES_FAILURE_LIMIT = 2
    guess = {"data": {"username": "ann", "password": "guess"}, "content_type": "application/json"}
    assert [client.post("/api/session/", **guess, REMOTE_ADDR="unknown").status_code for _ in range(2)] == [400, 429]
