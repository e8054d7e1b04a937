from functools import cache
from itertools import islice
from typing import Any
from zoneinfo import available_timezones

from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from graph.values import quote
from studio.api.fields import texts
from studio.api.requests import Form
from studio.reports.serializers.runs import RunSummarySerializer
from studio.routes.runs.forms import CapsSerializer, reuse_field
from studio.runs.models import Run
from studio.triggers.events import why_not_set_up
from studio.triggers.models import LONGEST_CRON, LONGEST_DESCRIPTION, LONGEST_TITLE, LONGEST_ZONE, Trigger
from studio.triggers.schedules import cron_fault, in_words, times_after

MOST_PER_MINUTE = 6_000
TIMES_SHOWN = 3

known_zones = cache(available_timezones)


class TriggerSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    kind = serializers.ChoiceField(Trigger.Kind.values)
    enabled = serializers.BooleanField()
    inputs = serializers.DictField()
    reuse = serializers.BooleanField()
    max_tokens = serializers.IntegerField(allow_null=True)
    max_cost = serializers.FloatField(allow_null=True)
    fault = serializers.CharField(help_text="Why it started no run the last time")
    ending = serializers.CharField(help_text="The last characters of a webhook's address")
    per_minute = serializers.IntegerField()
    cron = serializers.CharField()
    time_zone = serializers.CharField()
    in_words = serializers.SerializerMethodField()
    next_at = serializers.DateTimeField(allow_null=True)
    title = serializers.CharField(help_text="A form's. Empty for the flow's name")
    description = serializers.CharField()
    from_flow = texts(help_text="The inputs of a form that take the flow's attached file, or else their default")
    asked = texts(help_text="The inputs that a form asks for")
    closed = serializers.SerializerMethodField(help_text="Why a form no longer fits the published version")
    last_run = serializers.SerializerMethodField()
    url = serializers.CharField(required=False, help_text="A webhook's address, given only when it is made")

    def get_in_words(self, trigger: Trigger) -> str:
        return trigger.cron and in_words(trigger.cron)

    def get_closed(self, trigger: Trigger) -> str | None:
        return why_not_set_up(trigger) if trigger.kind == Trigger.Kind.FORM else None

    @extend_schema_field(RunSummarySerializer(allow_null=True))
    def get_last_run(self, trigger: Trigger) -> Any:
        run = Run.summaries().filter(trigger=trigger).order_by("-number").first()
        return run and RunSummarySerializer(run).data


class FlowInputSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    type = serializers.CharField()
    has_default = serializers.BooleanField()
    file = serializers.CharField(
        allow_null=True, help_text="The attached file, which a schedule takes, and a form if told to"
    )


class ReuseWarningsSerializer(serializers.Serializer[Any]):
    only_new = texts(help_text="What may surprise in a trigger of this flow with `reuse`")
    every_row = texts(help_text="And in one without")
    shared = texts(help_text="And in a schedule or webhook with `reuse`, if the flow has another")


class FlowTriggersSerializer(serializers.Serializer[Any]):
    published_version = serializers.IntegerField(allow_null=True)
    draft_is_published = serializers.BooleanField()
    inputs = FlowInputSerializer(many=True, help_text="Those of the published version")
    reuse_warnings = ReuseWarningsSerializer()
    triggers = TriggerSerializer(many=True)


class TimingSerializer(Form):
    cron = serializers.CharField(max_length=LONGEST_CRON, required=False)
    time_zone = serializers.CharField(max_length=LONGEST_ZONE, required=False)

    def validate_cron(self, cron: str) -> str:
        if fault := cron_fault(cron):
            raise serializers.ValidationError(fault)
        return " ".join(cron.split())

    def validate_time_zone(self, name: str) -> str:
        if name not in known_zones():
            raise serializers.ValidationError(f"{quote(name)} is not a time zone. Write one like Europe/Paris or UTC.")
        return name


class TriggerSettingsSerializer(TimingSerializer, CapsSerializer):
    enabled = serializers.BooleanField(required=False)
    inputs = serializers.DictField(required=False, help_text="A webhook's body goes over them")
    reuse = reuse_field()
    per_minute = serializers.IntegerField(required=False, min_value=1, max_value=MOST_PER_MINUTE)
    title = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_TITLE)
    description = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_DESCRIPTION)
    from_flow = texts(required=False, help_text="A form does not ask for these, and takes the flow's file or default")
    asked = texts(required=False, help_text="A form asks for these. By default a new one asks for all that are left")


class NewTriggerSerializer(TriggerSettingsSerializer):
    """Unless `reuse` is given, it is on for a schedule, which would otherwise pay for the same rows each time."""

    kind = serializers.ChoiceField(Trigger.Kind.values)

    def validate(self, attrs: Any) -> Any:
        return {"reuse": attrs.get("kind") == Trigger.Kind.SCHEDULE, **super().validate(attrs)}


class TimesQuery(TimingSerializer):
    cron = serializers.CharField(max_length=LONGEST_CRON)


class TimesSerializer(serializers.Serializer[Any]):
    in_words = serializers.CharField()
    times = serializers.ListField(child=serializers.DateTimeField())

    @classmethod
    def of(cls, cron: str, time_zone: str = "UTC") -> "TimesSerializer":
        times = islice(times_after(timezone.now(), cron, time_zone), TIMES_SHOWN)
        return cls({"in_words": in_words(cron), "times": list(times)})
