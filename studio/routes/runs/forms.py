"""The bodies of the requests that start, resume and retry runs."""

from typing import Any

from rest_framework import serializers

from graph.structural import MAX_CONCURRENCY, MAX_ITERATIONS
from studio.api.fields import Dollars, ExactText, revision_field, texts
from studio.api.requests import Form
from studio.flows.attachments.serializers import NotationOptionsSerializer, ReadingOptionsSerializer, UploadSerializer
from studio.reports.serializers.runs import ON_ERROR

MOST_TOKENS = 10**15


def dry_run_field() -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text="Start nothing, and say what would be called and sent")


def reuse_field() -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text="Take the flow's results, and call only for the rest")


class CapsSerializer(Form):
    max_tokens = serializers.IntegerField(required=False, allow_null=True, min_value=0, max_value=MOST_TOKENS)
    max_cost = Dollars(required=False, allow_null=True, min_value=0, max_value=10**9)


class NewCapsSerializer(CapsSerializer):
    """A cap that is left out, or null, stays as the earlier run had it."""

    lift_caps = serializers.BooleanField(required=False, help_text="Drop the earlier caps that are not given anew")


class TermsSerializer(CapsSerializer, NotationOptionsSerializer):
    trial = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=MAX_ITERATIONS)
    revision = revision_field()


class InputsSerializer(TermsSerializer):
    inputs = serializers.DictField(required=False)


class NewRunSerializer(InputsSerializer):
    reuse = reuse_field()


class RunWithFilesSerializer(NewRunSerializer, ReadingOptionsSerializer):
    """Beside these, each file is a field named after its input. Repeat the name for several documents."""

    inputs = serializers.JSONField(required=False, help_text="The other inputs, as a JSON object")  # type: ignore[assignment]

    def validate_inputs(self, inputs: Any) -> Any:
        if not isinstance(inputs, dict):
            raise serializers.ValidationError('Write an object of inputs by name, such as {"tone": "formal"}.')
        return inputs


class RetrySerializer(InputsSerializer, NewCapsSerializer):
    draft = serializers.BooleanField(required=False, help_text="Take the flow's current draft and attachments")
    fresh = texts(required=False)
    dry_run = dry_run_field()


class NewItemSerializer(Form):
    item = serializers.JSONField(allow_null=True)


class TypedCellSerializer(serializers.Serializer[Any]):
    name = ExactText(allow_null=True, help_text="null for an item that has no columns")
    text = ExactText(help_text="JSON, unless the cell held text")


class NewCellsSerializer(Form):
    cells = TypedCellSerializer(many=True, help_text="Those that change")


class BatchOptionsSerializer(TermsSerializer):
    dry_run = dry_run_field()
    reuse = reuse_field()
    on_error = serializers.ChoiceField(ON_ERROR, required=False)
    concurrency = serializers.IntegerField(required=False, min_value=1, max_value=MAX_CONCURRENCY)
    columns = serializers.JSONField(
        required=False, help_text="For an input that does not take the column of its own name, the one that it takes"
    )

    def validate_columns(self, columns: Any) -> Any:
        if not isinstance(columns, dict) or not all(isinstance(column, str) for column in columns.values()):
            raise serializers.ValidationError('Write an object of inputs and columns, such as {"name": "First name"}.')
        return columns


class BatchOfRowsSerializer(BatchOptionsSerializer):
    rows = serializers.ListField(help_text="Each an object of inputs and other columns, or null")


class BatchOfFileSerializer(BatchOptionsSerializer, UploadSerializer):
    pass
