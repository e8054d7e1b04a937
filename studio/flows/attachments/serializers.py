from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, get_args

from rest_framework import serializers

from graph.cells import DateOrder, DecimalSign
from runtime.tables import MAX_ROWS, File, Format
from runtime.tables.headers import MOST_HEADER_ROWS
from runtime.tables.table import State
from studio.api.errors import RefusalSerializer
from studio.api.fields import ExactText, revision_field, texts, workspace_field
from studio.api.requests import Form
from studio.api.uploads import FileOnDisk
from studio.flows.attachments.uploads import Upload, upload_by


class OptionalBoolean(serializers.BooleanField):
    """In a form, a missing boolean would count as false."""

    default_empty_html = serializers.empty


class NotationOptionsSerializer(Form):
    decimal = serializers.ChoiceField(get_args(DecimalSign), required=False, help_text="The decimal sign in cells")
    dates = serializers.ChoiceField(get_args(DateOrder), required=False, help_text="How to read 05/06/2025")


class ReadingOptionsSerializer(NotationOptionsSerializer):
    """What is left out is worked out from the file."""

    format = serializers.ChoiceField(get_args(Format), required=False)
    encoding = serializers.CharField(required=False, max_length=50)
    separator = serializers.CharField(
        required=False, trim_whitespace=False, help_text="One character, `tab`, or `none` for a single column"
    )
    sheet = serializers.CharField(required=False, trim_whitespace=False, help_text="Its name, or its number from 1")
    skip = serializers.IntegerField(required=False, min_value=0, max_value=MAX_ROWS, help_text="Rows above the header")
    skip_last = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_ROWS, help_text="Rows at the end. 0 keeps totals and footnotes"
    )
    header = OptionalBoolean(required=False, help_text="Whether a row names the columns")
    header_rows = serializers.IntegerField(
        required=False, min_value=1, max_value=MOST_HEADER_ROWS, help_text="How many rows the header has"
    )
    list = serializers.CharField(required=False, help_text="Of the lists in a JSON object, such as `data.orders`")
    leave_out = serializers.ListField(child=ExactText(), required=False, help_text="The paths of documents to skip")


class UploadSerializer(ReadingOptionsSerializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), required=False, help_text="Repeated for several documents"
    )
    folder = serializers.ListField(
        child=ExactText(), required=False, help_text="For the files of a folder, where each lies, in their order"
    )
    upload = serializers.CharField(required=False, help_text="In place of the files, what their preview gave")

    def validate(self, attrs: Any) -> Any:
        super().validate(attrs)
        if ("upload" in attrs) == bool(attrs.get("file")):
            raise serializers.ValidationError({"file": "Send a file, or else the `upload` of a preview."})
        if "folder" in attrs and len(attrs["folder"]) != len(attrs.get("file", ())):
            raise serializers.ValidationError({"folder": "Give one for each file."})
        return attrs


class PreviewUploadSerializer(UploadSerializer):
    workspace = workspace_field()


def upload_from(files: Sequence[Any], folders: Sequence[str] = ()) -> Upload:
    """A large upload is in temporary files, which last as long as the request."""
    return Upload.of(
        [
            File(each.name, each.path if isinstance(each, FileOnDisk) else each.read(), folder=folder or None)
            for each, folder in zip_longest(files, folders)
        ]
    )


def take_upload(form: dict[str, Any], user: Any) -> Upload:
    """Takes the files out of a checked UploadSerializer, which leaves how to read them."""
    files, folders, ticket = form.pop("file", ()), form.pop("folder", ()), form.pop("upload", None)
    return upload_by(user, ticket) if ticket else upload_from(files, folders)


class CopyAttachmentSerializer(Form):
    to = serializers.CharField()


class ReadingSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(get_args(Format), allow_null=True)
    encoding = serializers.CharField(allow_null=True)
    separator = serializers.CharField(allow_null=True)
    sheet = serializers.CharField(allow_null=True)
    skip = serializers.IntegerField(allow_null=True)
    skip_last = serializers.IntegerField(allow_null=True)
    header = serializers.BooleanField(allow_null=True)
    header_rows = serializers.IntegerField(allow_null=True)
    list = serializers.CharField(allow_null=True)
    decimal = serializers.ChoiceField(get_args(DecimalSign), allow_null=True, help_text="Null unless it was chosen")
    dates = serializers.ChoiceField(get_args(DateOrder), allow_null=True, help_text="Null unless it was chosen")


class NotationSerializer(serializers.Serializer[Any]):
    """How numbers and dates are written. Null where no cell shows it, and `unsure` where cells leave it in doubt."""

    decimal = serializers.ChoiceField([*get_args(DecimalSign), "unsure"], allow_null=True)
    dates = serializers.ChoiceField([*get_args(DateOrder), "unsure"], allow_null=True)


class NotationExampleSerializer(serializers.Serializer[Any]):
    setting = serializers.ChoiceField(["decimal", "dates"])
    cell = serializers.CharField(help_text="One whose meaning depends on the setting")
    meaning = serializers.CharField(allow_null=True, help_text="Null if it cannot be read in this notation")


class UndoSerializer(serializers.Serializer[Any]):
    note = serializers.CharField()
    fact = serializers.CharField(help_text="The note without its advice on options")
    label = serializers.CharField()  # type: ignore[assignment]
    options = ReadingOptionsSerializer(help_text="Added to the others, these take back what the note says")


class UnreadableSerializer(RefusalSerializer):
    reading = ReadingSerializer(required=False, help_text="If the fault is the file's, and not the form's")
    sheets = texts(required=False)
    lists = texts(required=False)


class FileSummarySerializer(serializers.Serializer[Any]):
    reading = ReadingSerializer()
    notation = NotationSerializer()
    sheets = texts()
    name = serializers.CharField()
    rows = serializers.IntegerField()
    columns = texts()
    preview = serializers.ListField(help_text="The first rows, with long texts shortened")
    notes = texts()


class ListedDocumentSerializer(serializers.Serializer[Any]):
    path = serializers.CharField(help_text="What `leave_out` knows it by")
    known_as = texts(help_text="If one of these is in an attachment's `left_out`, this is the file that was left out")
    file = serializers.DictField(source="value")
    state = serializers.ChoiceField(get_args(State))
    items = serializers.IntegerField()
    pages = serializers.IntegerField(allow_null=True, help_text="Of a PDF")
    note = serializers.CharField()


class FilePreviewSerializer(FileSummarySerializer):
    documents = ListedDocumentSerializer(many=True)
    upload = serializers.CharField(required=False, help_text="Of uploaded documents: good for an hour in their place")
    lists = texts(help_text="Those that a JSON object holds")
    undos = UndoSerializer(many=True)
    examples = NotationExampleSerializer(many=True)


class AttachmentSerializer(FileSummarySerializer):
    input = serializers.CharField()
    options = ReadingOptionsSerializer()
    left_out = texts(help_text="The documents that were left out of it, or of an earlier one and are not in this")
    key = serializers.CharField(help_text="Names the file, as it is read, in a save of the draft")


class AttachedSerializer(AttachmentSerializer):
    revision = serializers.IntegerField(source="flow.revision", help_text="The flow's, now")


class RevisionQuery(serializers.Serializer[Any]):
    revision = revision_field()


class AttachingQuery(RevisionQuery):
    detached = OptionalBoolean(required=False, help_text="Only keep it, for a save of the draft to attach by its key")
