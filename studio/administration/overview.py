"""What the panel's first page says may need an operator."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from studio.administration.pages import list_address
from studio.asks.models import Ask
from studio.runs.models import Run, Status
from studio.triggers.models import Trigger
from studio.triggers.schedules import at_fault


def figures() -> list[dict[str, object]]:
    lately = {"created_at__gte": str(timezone.now() - timedelta(days=7))}
    runs = Run.objects.filter(flow__deleted_at=None)
    counted: list[tuple[str, Any, dict[str, str]]] = [
        ("runs going", runs, {"status__exact": Status.RUNNING}),
        ("runs paused", runs, {"status__exact": Status.PAUSED}),
        ("failed in 7 days", runs, {"status__exact": Status.FAILED, **lately}),
        ("partial in 7 days", runs, {"status__exact": Status.PARTIAL, **lately}),
        ("open questions", Ask.live(), {"status__exact": Ask.Status.OPEN}),
    ]
    shown: list[dict[str, object]] = [
        {"label": label, "count": f"{things.filter(**which).count():,}", "url": list_address(things.model, **which)}
        for label, things, which in counted
    ]
    faulty = at_fault(Trigger.live()).count()
    shown.append({"label": "triggers at fault", "count": f"{faulty:,}", "url": list_address(Trigger, state="at fault")})
    if stranded := Ask.stranded().count():
        label = "questions whose assignee cannot answer"
        shown.append({"label": label, "count": f"{stranded:,}", "url": list_address(Ask, assignee="stranded")})
    return shown
