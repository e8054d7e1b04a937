from collections.abc import Iterable
from typing import Any, get_args

from rest_framework import serializers

from runtime.tables import MAX_ROWS, File, Format
from studio.api.errors import RefusalSerializer
from studio.api.fields import texts
from studio.api.requests import Form


class OptionalBoolean(serializers.BooleanField):
    """In a form, a missing boolean would count as false."""

    default_empty_html = serializers.empty


class ReadingOptionsSerializer(Form):
    """What is left out is worked out from the file."""

    format = serializers.ChoiceField(get_args(Format), required=False)
    encoding = serializers.CharField(required=False, max_length=50)
    separator = serializers.CharField(
        required=False, trim_whitespace=False, help_text="One character, `tab`, or `none` for a single column"
    )
    sheet = serializers.CharField(required=False, trim_whitespace=False, help_text="Its name, or its number from 1")
    skip = serializers.IntegerField(required=False, min_value=0, max_value=MAX_ROWS, help_text="Rows above the header")
    skip_last = serializers.IntegerField(required=False, min_value=0, max_value=MAX_ROWS, help_text="Rows at the end")
    header = OptionalBoolean(required=False, help_text="False if no row names the columns")


class UploadSerializer(ReadingOptionsSerializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), min_length=1, help_text="Repeated for several documents"
    )


def files_from(uploads: Iterable[Any]) -> list[File]:
    return [File(upload.name, upload.read()) for upload in uploads]


class CopyAttachmentSerializer(Form):
    to = serializers.CharField()


class ReadingSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(get_args(Format), allow_null=True)
    encoding = serializers.CharField(allow_null=True)
    separator = serializers.CharField(allow_null=True)
    sheet = serializers.CharField(allow_null=True)
    skip = serializers.IntegerField(allow_null=True)
    skip_last = serializers.IntegerField()
    header = serializers.BooleanField()


class UnreadableSerializer(RefusalSerializer):
    reading = ReadingSerializer(required=False, help_text="If the fault is the file's, and not the form's")
    sheets = texts(required=False)


class FilePreviewSerializer(serializers.Serializer[Any]):
    reading = ReadingSerializer()
    sheets = texts()
    name = serializers.CharField()
    rows = serializers.IntegerField()
    columns = texts()
    preview = serializers.ListField(help_text="The first rows, with long texts shortened")
    notes = texts()


class AttachmentSerializer(FilePreviewSerializer):
    input = serializers.CharField()
    options = ReadingOptionsSerializer()
