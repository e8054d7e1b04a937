from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from graph.lengths import known_lengths
from graph.validator import checked_draft
from runtime.catalogue import catalogue
from studio.api.errors import ProblemSerializer
from studio.api.fields import LARGEST_NUMBER, revision_field, workspace_field
from studio.api.requests import Form
from studio.flows.attachments.attaching import attached_columns, attached_shapes
from studio.flows.attachments.serializers import AttachmentSerializer
from studio.flows.models import Flow
from studio.reports.serializers.runs import RunSummarySerializer
from studio.trials.lengths import ListLengths
from studio.workspaces.access import may


class FlowBasics(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    kept_names = serializers.ListField(child=serializers.CharField(), help_text="Steps run it by these names too")
    workspace = serializers.IntegerField(source="workspace_id")
    updated_at = serializers.DateTimeField()
    published_version = serializers.IntegerField(source="published.number", allow_null=True)


class FlowSummarySerializer(FlowBasics):
    last_run = RunSummarySerializer(allow_null=True, help_text="A trial only if there is no full run")
    deleted_at = serializers.DateTimeField(allow_null=True)


class LoopLengthSerializer(serializers.Serializer[Any]):
    items = serializers.IntegerField(help_text="The length of its list, or its count")
    iterations = serializers.IntegerField(
        allow_null=True, help_text="Null if an expression gives the limit or the batch size"
    )


class FlowSerializer(FlowBasics):
    revision = serializers.IntegerField()
    document = serializers.JSONField(help_text="The draft, with the flow's `columns`")
    draft_is_published = serializers.BooleanField()
    problems = serializers.SerializerMethodField()
    lengths = serializers.SerializerMethodField(help_text="Of the loops whose length is known before a run, by id")
    attachments = AttachmentSerializer(many=True)
    can_edit = serializers.SerializerMethodField()

    def to_representation(self, flow: Flow) -> dict[str, Any]:
        # Every autosave comes through here, so the draft is compiled once for both fields.
        attached = attached_shapes(flow)
        plan, self._problems = checked_draft(flow.draft, catalogue(), attached, attached_columns(flow))
        self._lengths = known_lengths(plan, attached, ListLengths(flow, plan)) if plan else {}
        return super().to_representation(flow)

    @extend_schema_field(ProblemSerializer(many=True))
    def get_problems(self, flow: Flow) -> list[dict[str, Any]]:
        return [problem.as_json() for problem in self._problems]

    @extend_schema_field(serializers.DictField(child=LoopLengthSerializer()))
    def get_lengths(self, flow: Flow) -> dict[str, Any]:
        return {loop: asdict(length) for loop, length in self._lengths.items()}

    def get_can_edit(self, flow: Flow) -> bool:
        return may(self.context["request"].user, "edit", flow.workspace_id)


class NewFlowSerializer(Form):
    document = serializers.JSONField()
    workspace = workspace_field()


def files_field() -> serializers.DictField:
    about = "The key of each input's file. An input that is not named loses its file. If left out, no file changes"
    return serializers.DictField(child=serializers.CharField(), required=False, help_text=about)


class DraftSerializer(serializers.Serializer[Any]):
    """Other keys are ignored, so that a flow can be sent back as it was fetched."""

    document = serializers.JSONField(help_text="If it has no `columns`, the flow's stay as they are")
    revision = serializers.IntegerField(min_value=0, max_value=LARGEST_NUMBER - 1)
    files = files_field()


class PublishSerializer(Form):
    revision = revision_field()
    force = serializers.BooleanField(required=False, help_text="Also if that breaks a trigger, or another flow's step")


class ConflictSerializer(serializers.Serializer[Any]):
    error = serializers.CharField()
    revision = serializers.IntegerField()


class FlowQuery(serializers.Serializer[Any]):
    workspace = workspace_field()
    search = serializers.CharField(required=False, help_text="Words that the name holds, in any order")
    deleted = serializers.BooleanField(required=False, help_text="The deleted flows, in place of the others")


class DuplicateSerializer(Form):
    document = serializers.JSONField(required=False, help_text="For the copy, in place of the draft")
    files = files_field()


class DeletionQuery(serializers.Serializer[Any]):
    force = serializers.BooleanField(required=False, help_text="Also if it is in use. Unfinished runs are cancelled")


class InUseSerializer(serializers.Serializer[Any]):
    error = serializers.CharField()
