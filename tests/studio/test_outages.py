"""A 503 names what is out of order."""

from io import BytesIO

from django.db import connection, transaction

from tests.flows import flow, output

DOCUMENT = flow(output("{{ rows }}"), inputs={"rows": "list"})
READ_ONLY = {
    "sqlite": ("PRAGMA query_only = on", "PRAGMA query_only = off", "database just now: attempt to write a readonly"),
    "postgresql": ("SET TRANSACTION READ ONLY", "SELECT 1", "database server refuses"),
}


def test_a_fault_of_the_files_is_told_without_their_path(editor, settings, tmp_path):
    flow_id = editor.post("/api/flows/", {"document": DOCUMENT}).json()["id"]
    settings.MEDIA_ROOT = tmp_path / "taken" / "files"
    settings.MEDIA_ROOT.parent.touch()
    file = BytesIO(b"name\nAda\n")
    file.name = "people.csv"
    response = editor.put(f"/api/flows/{flow_id}/attachments/rows/", {"file": file}, format="multipart")
    assert response.status_code == 503
    assert response.json() == {"error": "The studio cannot use its files just now: Not a directory."}


def test_a_database_that_takes_no_writes_is_not_called_a_full_disk(editor):
    forbid, allow, words = READ_ONLY[connection.vendor]
    with transaction.atomic():
        connection.cursor().execute(forbid)
        response = editor.post("/api/flows/", {"document": DOCUMENT})
        transaction.set_rollback(True)
    connection.cursor().execute(allow)
    assert response.status_code == 503 and words in response.json()["error"]
