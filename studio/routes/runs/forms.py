"""The bodies of the requests that start, resume and retry runs."""

from collections.abc import Callable, Mapping
from typing import Any

from rest_framework import serializers

from graph.problems import Refusal
from graph.structural import MAX_CONCURRENCY, MAX_ITERATIONS
from graph.values import quote
from runtime.samples import MOST_SAMPLED, Sampling
from studio.api.fields import Dollars, ExactText, revision_field, texts
from studio.api.requests import Form
from studio.flows.attachments.serializers import NotationOptionsSerializer, ReadingOptionsSerializer, UploadSerializer
from studio.reports.serializers.runs import ON_ERROR

MOST_TOKENS = 10**15
SAMPLES = ["first", "random"]
LONGEST_NAME = 100


def dry_run_field() -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text="Start nothing, and say what would be called and sent")


def reuse_field() -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text="Take the flow's results, and call only for the rest")


class RunName(serializers.CharField):
    """One line of text."""

    def __init__(self) -> None:
        super().__init__(required=False, allow_blank=True, max_length=LONGEST_NAME, help_text="For lists of runs")

    def to_internal_value(self, data: Any) -> str:
        return " ".join(super().to_internal_value(data).split())


class RunNameSerializer(Form):
    name = RunName()


class CapsSerializer(Form):
    max_tokens = serializers.IntegerField(required=False, allow_null=True, min_value=0, max_value=MOST_TOKENS)
    max_cost = Dollars(required=False, allow_null=True, min_value=0, max_value=10**9)


class NewCapsSerializer(CapsSerializer):
    """A cap that is left out, or null, stays as the earlier run had it."""

    lift_caps = serializers.BooleanField(required=False, help_text="Drop the earlier caps that are not given anew")


class TermsSerializer(CapsSerializer, RunNameSerializer, NotationOptionsSerializer):
    trial = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=MAX_ITERATIONS)
    sample = serializers.ChoiceField(SAMPLES, required=False, allow_null=True, help_text="Which items a trial takes")
    sample_by = ExactText(
        required=False, allow_null=True, help_text="A column, for each value of which it takes `trial`"
    )
    revision = revision_field()


def trial_in(terms: Mapping[str, Any], name: Callable[[str], str] = quote) -> Sampling | None:
    """From checked terms. `name` writes a term as its user does."""
    size, kind, column = terms.get("trial"), terms.get("sample"), terms.get("sample_by")
    if size is None:
        if kind or column is not None:
            raise Refusal(f"{name('sample' if kind else 'sample_by')} needs {name('trial')}, to say how many items.")
        return None
    if column is None and kind != "random":
        return Sampling("first", size)
    if kind == "first":
        raise Refusal(f"{name('sample_by')} takes its items at random, so {name('sample')} cannot be first.")
    if size > MOST_SAMPLED:
        raise Refusal(f"A sample can have {MOST_SAMPLED:,} items at most.")
    return Sampling("random" if column is None else "per_value", size, column)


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


class MailOutcomeSerializer(Form):
    message_ids = serializers.ListField(
        child=serializers.CharField(), allow_empty=False, help_text='Or ["all"], for every mail in doubt'
    )
    arrived = serializers.BooleanField(help_text="If so they are not sent. Otherwise each row's next run sends its own")
