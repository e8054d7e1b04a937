"""Starting a run with files, from a form."""

from dataclasses import fields
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from runtime.tables import File, Reading
from studio.api.requests import checked
from studio.flows.attachments.serializers import ReadingOptionsSerializer
from studio.runs.api.forms import NewRunSerializer


class RunWithFilesSerializer(NewRunSerializer, ReadingOptionsSerializer):
    """Beside these, each file is a field named after its input. Repeat the name for several documents."""

    inputs = serializers.JSONField(required=False, help_text="The other inputs, as a JSON object")  # type: ignore[assignment]

    def validate_inputs(self, inputs: Any) -> Any:
        if not isinstance(inputs, dict):
            raise serializers.ValidationError('Write an object of inputs by name, such as {"tone": "formal"}.')
        return inputs


def run_form(request: Request) -> tuple[dict[str, Any], dict[str, list[File]], Reading]:
    """What is asked, the files by input, and how to read them."""
    if not request.content_type.startswith("multipart/"):
        return checked(NewRunSerializer, request.data), {}, Reading()
    form = checked(RunWithFilesSerializer, request.POST)
    files = {name: [File(str(file.name), file.read()) for file in given] for name, given in request.FILES.lists()}
    return form, files, Reading(**{each.name: form[each.name] for each in fields(Reading) if each.name in form})
