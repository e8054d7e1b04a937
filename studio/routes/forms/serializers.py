from typing import Any, get_args

from rest_framework import serializers

from graph.inputs import InputType
from studio.api.fields import LARGEST_NUMBER, ExactText, texts
from studio.api.requests import Form
from studio.flows.attachments.serializers import FilePreviewSerializer
from studio.forms.failures import Noun
from studio.reports.serializers.retries import KeptCapsSerializer
from studio.runs.models import Status

FORMATS = ["xlsx", "csv", "md", "zip"]


class FormSummarySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    title = serializers.CharField()
    description = serializers.CharField()
    workspace = serializers.CharField(help_text="Its name")
    closed = serializers.CharField(allow_null=True, help_text="Why it starts no run just now")


class NeededColumnSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    required = serializers.BooleanField()  # type: ignore[assignment]


class FormFieldSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    type = serializers.ChoiceField(get_args(InputType), help_text="A list takes a file")
    required = serializers.BooleanField()  # type: ignore[assignment]
    default = serializers.JSONField(allow_null=True)
    columns = NeededColumnSerializer(many=True, help_text="Those that the flow reads from a list's rows")
    takes_documents = serializers.BooleanField(help_text="It expects PDFs, pictures and the like, and not a sheet")
    reads_whole_rows = serializers.BooleanField(help_text="The flow may use other columns too")


class FormPageSerializer(FormSummarySerializer):
    version = serializers.IntegerField(allow_null=True, help_text="The flow's published one")
    reuse = serializers.BooleanField()
    caps = KeptCapsSerializer()
    contact = serializers.CharField(help_text="Whom to ask")
    fields = FormFieldSerializer(many=True)  # type: ignore[assignment]


class FormFileSerializer(FilePreviewSerializer):
    upload = serializers.CharField(help_text="Stands for the files, to read them with other options")
    key = serializers.CharField(help_text="Stands for the rows as they were read, in `check/` and `runs/`")
    row_numbers = serializers.ListField(
        child=serializers.IntegerField(), help_text="Those that the rows of `preview` have in their sheet, if any"
    )


class FormFileQuery(serializers.Serializer[Any]):
    field = ExactText(required=False, help_text="What the file is for, if the form asks for several lists")


class GivenFileSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(max_length=500)
    columns = serializers.DictField(
        child=ExactText(), required=False, help_text="For a column that the flow reads, the file's column to take"
    )


class FormEntriesSerializer(Form):
    version = serializers.IntegerField(
        required=False, max_value=LARGEST_NUMBER, help_text="As the form gave it. If another is published by now: 409"
    )
    inputs = serializers.DictField(required=False)
    files = serializers.DictField(child=GivenFileSerializer(), required=False, help_text="By field")
    earlier = serializers.UUIDField(
        required=False, allow_null=True, help_text="Its id as `check/` gave it, or null. If it is another by now: 409"
    )


class FormProblemSerializer(serializers.Serializer[Any]):
    field = serializers.CharField(allow_null=True)
    message = serializers.CharField()


class ColumnMatchSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="needed.name")
    required = serializers.BooleanField(source="needed.required")  # type: ignore[assignment]
    column = serializers.CharField(allow_null=True, help_text="The file's column that is read for it")
    suggestion = serializers.CharField(allow_null=True, help_text="It is used only if it is sent back in `columns`")


class CheckedListSerializer(serializers.Serializer[Any]):
    field = serializers.CharField()
    columns = ColumnMatchSerializer(many=True)


class FormEstimateSerializer(serializers.Serializer[Any]):
    rows = serializers.IntegerField(allow_null=True)
    calls = serializers.IntegerField()
    reused = serializers.IntegerField()
    is_least = serializers.BooleanField(help_text="Some calls could not be counted, or their step has never run")
    cost = serializers.FloatField(allow_null=True, help_text="US dollars; null if it is not known")
    tokens = serializers.IntegerField(allow_null=True)
    seconds = serializers.FloatField(allow_null=True)
    batch_hours = serializers.IntegerField(help_text="How long providers' batches may take, on top of `seconds`")
    sends = texts(help_text="Warnings that it sends mail or changes something elsewhere")
    cap_warning = serializers.CharField(allow_null=True, help_text="Set if the form's cap will probably pause it")
    is_large = serializers.BooleanField()


class FormEarlierRunSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="first.pk")
    created_at = serializers.DateTimeField(source="first.created_at")
    has_ended = serializers.BooleanField(source="latest.has_ended")


class FormCheckSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    ready = serializers.BooleanField()
    problems = FormProblemSerializer(many=True)
    lists = CheckedListSerializer(many=True)
    estimate = FormEstimateSerializer(allow_null=True, help_text="Given once it is ready")
    earlier = FormEarlierRunSerializer(
        allow_null=True, help_text="The caller's run of the same entries, if it is unfinished or has sent something"
    )


class FormProgressSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    done = serializers.IntegerField(help_text="Without those that failed")
    failed = serializers.IntegerField()


class FormNewRowsSerializer(serializers.Serializer[Any]):
    new = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class FormFailureSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()
    count = serializers.IntegerField()
    rows = texts(help_text="The first 20: their numbers in the person's sheet, or the names of documents")
    noun = serializers.ChoiceField(get_args(Noun))


class FormDownloadSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    formats = serializers.ListField(child=serializers.ChoiceField(FORMATS))
    has_new_rows = serializers.BooleanField(help_text="`new=true` gives the new rows alone")


class FormRunSerializer(serializers.Serializer[Any]):
    """`id`, `number` and `created_at` are those of the person's run, and the rest that of its latest retry."""

    id = serializers.UUIDField()
    number = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)
    files = texts()
    status = serializers.ChoiceField(Status.values)
    waiting_for = serializers.ChoiceField(["answer", "provider"], allow_null=True)
    message = serializers.CharField()
    progress = FormProgressSerializer(allow_null=True)
    new_rows = FormNewRowsSerializer(allow_null=True)
    cost = serializers.FloatField(allow_null=True, help_text="With its retries")
    can_cancel = serializers.BooleanField()
    can_retry = serializers.BooleanField()
    failures = FormFailureSerializer(many=True, help_text="Empty in a list of runs, as are the next three")
    set_aside = FormFailureSerializer(many=True, help_text="Rows that were left out on purpose, or had no match")
    answer = serializers.CharField(allow_null=True, help_text="An output that is no table. It says so if it is cut")
    downloads = FormDownloadSerializer(many=True, help_text="The main one first")


class FormDownloadQuery(serializers.Serializer[Any]):
    key = ExactText(required=False, help_text="By default the first of the run's `downloads`")
    format = serializers.ChoiceField(FORMATS, required=False)
    new = serializers.BooleanField(default=False, help_text="Only the new rows")
