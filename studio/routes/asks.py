"""The inbox."""

import uuid
from collections.abc import Callable, Container
from functools import cache, cached_property, partial
from typing import Any

from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.fields import empty
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from graph.approvals import EXITS
from graph.problems import Refusal
from graph.row_keys import value_digest
from runtime.documents.file import File
from runtime.documents.reading import picture_of
from studio.api.errors import RefusalSerializer
from studio.api.fields import TextOrNull
from studio.api.requests import UUID_PATTERN, Form, checked
from studio.asks.files import as_shown, file_shown
from studio.asks.models import Ask
from studio.execution.answering import TooLate, answer, why_not_approved
from studio.reports.serializers.runs import RunAskSerializer
from studio.routes.files import NO_SUCH_FILE, SIDES, FileViewSet, once_read, page_download, stored_file
from studio.runs.models import Run
from studio.workspaces.access import permitted

MOST_AT_ONCE = 1000
# Runs share the one write lock, and must not wait long for it.
ANSWERS_PER_TRANSACTION = 25
NO_SUCH_QUESTION = "There is no such question, or it is not yours to answer."


class AskDraftSerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    title = serializers.CharField()
    kind = serializers.CharField()
    output = serializers.JSONField()


class EarlierAnswerSerializer(serializers.Serializer[Any]):
    run_number = serializers.IntegerField()
    in_trial = serializers.BooleanField()
    answered_by = serializers.CharField()
    is_rejected = serializers.BooleanField()
    is_edited = serializers.BooleanField(help_text="The question's `suggestion` is that answer, in place of `draft`")
    draft = serializers.JSONField(allow_null=True, help_text="The step's own suggestion")


class AskSerializer(RunAskSerializer):
    run_number = serializers.IntegerField(source="run.number")
    flow_name = serializers.CharField(source="run.flow.name")
    title = serializers.CharField()
    in_trial = serializers.SerializerMethodField()
    is_before_mail = serializers.BooleanField(help_text="A mail may follow, so a full run takes no trial's answer")
    earlier = EarlierAnswerSerializer(allow_null=True, help_text="What was last answered for this row and this draft")
    obstacle = serializers.SerializerMethodField(help_text="Why an open question can only be rejected")
    faults = serializers.SerializerMethodField(
        help_text="By field, what keeps an open form's suggestion from being sent"
    )
    assignee = TextOrNull(source="assignee_name")
    is_stranded = serializers.SerializerMethodField(help_text="It is open, and its assignee can no longer answer")
    item = serializers.JSONField(allow_null=True)
    drafts = AskDraftSerializer(many=True)
    status = serializers.ChoiceField(Ask.Status.values)
    answer = serializers.SerializerMethodField()
    answered_by = TextOrNull()
    answered_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()
    can_open_run = serializers.SerializerMethodField()
    draft_key = serializers.SerializerMethodField(help_text="It stays the same when a retry asks the same again")

    def to_representation(self, ask: Ask) -> dict[str, Any]:
        shown: dict[str, Any] = super().to_representation(ask)
        return shown | {part: as_shown(shown[part]) for part in ("question", "item", "drafts")}

    def get_in_trial(self, ask: Ask) -> bool:
        return ask.run.as_trial is not None

    @cached_property
    def _has_later_run(self) -> Callable[[Run], bool]:
        return cache(lambda run: Run.objects.filter(flow=run.flow_id, number__gt=run.number, trial=None).exists())

    def get_obstacle(self, ask: Ask) -> str | None:
        may_have_one = ask.status == Ask.Status.OPEN and ask.has_exits and self._has_later_run(ask.run)
        return why_not_approved(ask) if may_have_one else None

    def get_faults(self, ask: Ask) -> dict[str, str]:
        is_suggested = ask.status == Ask.Status.OPEN and ask.schema and ask.suggestion is not None
        return ask.form.faults_in(ask.suggestion) if is_suggested else {}

    @extend_schema_field(serializers.JSONField(allow_null=True, help_text="As the step gives it"))
    def get_answer(self, ask: Ask) -> Any:
        return ask.answer if ask.status == Ask.Status.ANSWERED else None

    @cached_property
    def _first_runs(self) -> dict[uuid.UUID, str]:
        """By run, the one that its line of retries began with."""
        return {}

    def get_draft_key(self, ask: Ask) -> str:
        firsts = self._first_runs
        if ask.run_id not in firsts:
            first, earlier = ask.run_id, ask.run.retry_of_id
            while earlier:
                first, earlier = earlier, Run.objects.filter(pk=earlier).values_list("retry_of", flat=True).first()
            firsts[ask.run_id] = str(first)
        asked = [ask.node, ask.path, ask.question, ask.options, ask.schema, ask.suggestion, as_shown(ask.item)]
        return value_digest([firsts[ask.run_id], *asked])

    def get_is_stranded(self, ask: Ask) -> bool:
        return ask.pk in self.context["stranded"]

    def get_can_open_run(self, ask: Ask) -> bool:
        return ask.workspace_id in self.context["viewable"]


class AskQuery(serializers.Serializer[Any]):
    status = serializers.ChoiceField(["open", "answered"], required=False)
    run = serializers.UUIDField(required=False, help_text="Its children's questions are included")


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "object", "additionalProperties": {}}]})
class TextOrFields(serializers.CharField):
    """A form's fields are an object, or its JSON as text."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **options)

    def run_validation(self, data: Any = empty) -> Any:
        return data if isinstance(data, dict) else super().run_validation(data)


class CheckSerializer(Form):
    answer = TextOrFields()


class FaultsSerializer(serializers.Serializer[Any]):
    faults = serializers.DictField(child=serializers.CharField(), help_text='By field, or under "" for the whole')


class AnswerSerializer(Form):
    answer = TextOrFields(required=False)
    exit = serializers.ChoiceField(EXITS, required=False, help_text="Without an answer, approve takes the suggestion")

    def validate(self, attrs: Any) -> Any:
        attrs = super().validate(attrs)
        if "answer" not in attrs and "exit" not in attrs:
            raise serializers.ValidationError({"answer": "This field is required."})
        return attrs


class ManyAnswersSerializer(AnswerSerializer):
    ids = serializers.ListField(child=serializers.UUIDField(), max_length=MOST_AT_ONCE)


class TooLateSerializer(serializers.Serializer[Any]):
    error = serializers.CharField()


class UnansweredSerializer(TooLateSerializer):
    id = serializers.UUIDField()


class AnswersSerializer(serializers.Serializer[Any]):
    answered = serializers.ListField(child=serializers.UUIDField())
    refused = UnansweredSerializer(many=True)


def questions_for(user: Any) -> QuerySet[Ask]:
    """An editor may answer any question of the workspace, a reviewer those for them or for nobody."""
    theirs = Q(workspace__in=permitted(user, "edit")) | Q(assignee="") | Q(assigned_to=user)
    return Ask.objects.filter(theirs, workspace__in=permitted(user, "answer"), run__flow__deleted_at=None)


class AskViewSet(GenericViewSet[Ask]):
    queryset = Ask.objects.none()
    serializer_class = AskSerializer
    lookup_value_regex = UUID_PATTERN

    def mine(self) -> QuerySet[Ask]:
        return questions_for(self.request.user)

    def shown(self, asks: Any, *, many: bool = False) -> Any:
        viewable = set(permitted(self.request.user, "view").values_list("pk", flat=True))
        assigned = [ask.pk for ask in (asks if many else [asks]) if ask.assignee]
        stranded = set(Ask.stranded().filter(pk__in=assigned).values_list("pk", flat=True))
        return AskSerializer(asks, many=many, context={"viewable": viewable, "stranded": stranded}).data

    def answered(self, pk: Any, form: dict[str, Any], mine: Container[Any]) -> Ask:
        if pk not in mine:
            raise NotFound(NO_SUCH_QUESTION)
        return answer(pk, form.get("answer"), self.request.user.get_username(), form.get("exit"))

    @extend_schema(
        request=AnswerSerializer, responses={200: AskSerializer, 400: RefusalSerializer, 409: TooLateSerializer}
    )
    @action(["post"], detail=True, url_path="answer")
    def answer_one(self, request: Request, pk: str) -> Response:
        form = checked(AnswerSerializer, request.data)
        try:
            mine = self.mine().filter(pk=pk).values_list("pk", flat=True)
            return Response(self.shown(self.answered(uuid.UUID(pk), form, mine)))
        except TooLate as error:
            return Response({"error": str(error)}, status=409)

    @extend_schema(request=CheckSerializer, responses=FaultsSerializer)
    @action(["post"], detail=True, url_path="check")
    def check_answer(self, request: Request, pk: str) -> Response:
        """What would keep this answer from being taken. Nothing is answered."""
        ask = self.mine().filter(pk=pk).defer("item", "drafts").first()
        if not ask:
            raise NotFound(NO_SUCH_QUESTION)
        return Response({"faults": ask.form.faults_in(checked(CheckSerializer, request.data)["answer"])})

    @extend_schema(request=ManyAnswersSerializer, responses=AnswersSerializer, operation_id="asks_answer_many")
    @action(["post"], detail=False, url_path="answer")
    def answer_many(self, request: Request) -> Response:
        """Each question is answered or refused by itself."""
        form = checked(ManyAnswersSerializer, request.data)
        asks = self.mine().filter(pk__in=form["ids"]).select_related("run").only("run__ancestry")
        mine = {ask.pk: ask.run.root_id.hex for ask in asks}
        answered, refused = [], []
        # Everyone locks the runs in one order, or two people could deadlock.
        ids = sorted(dict.fromkeys(form["ids"]), key=lambda pk: mine.get(pk, ""))
        for start in range(0, len(ids), ANSWERS_PER_TRANSACTION):
            with transaction.atomic():
                for pk in ids[start : start + ANSWERS_PER_TRANSACTION]:
                    try:
                        answered.append(self.answered(pk, form, mine).pk)
                    except (Refusal, NotFound) as error:
                        refused.append({"id": pk, "error": str(error)})
        return Response({"answered": answered, "refused": refused})

    @extend_schema(parameters=[AskQuery], responses=AskSerializer(many=True))
    def list(self, request: Request) -> Response:
        """Open questions oldest first, or answered ones newest first."""
        query = checked(AskQuery, request.query_params)
        status = query.get("status", Ask.Status.OPEN)
        asks = self.mine().filter(status=status).order_by("created_at" if status == Ask.Status.OPEN else "-answered_at")
        if "run" in query:
            run = Run.summaries().filter(pk=query["run"]).first()
            asks = asks.filter(run__in=run.family()) if run else asks.none()
        page = self.paginate_queryset(asks.prefetch_related("assigned_to", Prefetch("run", Run.summaries())))
        return self.get_paginated_response(self.shown(page, many=True))


@extend_schema(parameters=[OpenApiParameter("id", uuid.UUID, "path", description="The question's")])
class AskFileViewSet(FileViewSet):
    def find(self, query: dict[str, Any]) -> File:
        """Its page and its type are the question's, whatever the caller says."""
        asks = questions_for(self.request.user).exclude(status=Ask.Status.WITHDRAWN)
        ask = asks.filter(pk=self.kwargs["pk"]).first()
        file = file_shown(ask, self.kwargs["digest"], query.get("name")) if ask else None
        if not ask or not file:
            raise NotFound(NO_SUCH_FILE)
        return stored_file([ask.workspace_id], file)

    def one_page(self, file: File) -> HttpResponseBase:
        """As a picture. A page that is copied out of a PDF can bring along the pictures of other pages."""
        return once_read(partial(picture_of, file, 1, SIDES["large"]), partial(page_download, file, "jpg"))
