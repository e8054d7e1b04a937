from studio.flows.models import Flow
from studio.workspaces.models import Workspace
from tests.flows import flow


def test_json_in_a_forms_field_that_is_nested_without_end_is_refused(editor):
    address = f"/api/flows/{Flow.begin(Workspace.default(), flow()).pk}/runs/"
    refused = editor.post(address, {"inputs": "[" * 5000}, format="multipart")
    assert refused.status_code == 400 and "levels deep" in refused.json()["error"]
