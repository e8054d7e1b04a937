from dataclasses import dataclass, replace
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from studio.api.requests import checked
from studio.reports.insight.comparison import Comparison
from studio.reports.insight.summary import summarise
from studio.reports.items.selection import Selection
from studio.reports.presenting import chosen_loop
from studio.reports.scoring.choice import scoring_of
from studio.reports.scoring.first_look import FirstLook
from studio.reports.scoring.kept import score_of
from studio.reports.scoring.verdicts import Scorer
from studio.routes.runs.insight_serializers import (
    CompareQuery,
    ComparisonSerializer,
    InsightQuery,
    InsightSerializer,
    ScoreAnswerSerializer,
    ScoreQuery,
)
from studio.routes.runs.selections import column_of, expected_column, selection_from
from studio.routes.runs.views.base import RunRoutes
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.workspaces.access import fetch


@dataclass(frozen=True)
class Choice:
    items: Selection
    scorer: Scorer
    shown: dict[str, Any]


def choice_in(run: Run, query: dict[str, Any]) -> Choice:
    loop, items = selection_from(run, query)
    look = FirstLook(run, loop, items.parent)
    flows = scoring_of(look)
    scoring = scoring_of(look, column_of(loop, query["column"])) if "column" in query else flows
    if "expected" in query:
        scoring = replace(scoring, expected=expected_column(loop, query["expected"]))
    column, expected, suggested = scoring.result, scoring.expected, look.likeliest_expected(scoring.result)
    shown = {
        "columns": look.shown(column, expected),
        "column": column.key,
        "expected": expected and expected.key,
        "is_flows": scoring == flows,
        "suggested": suggested and suggested.key,
    }
    return Choice(items, Scorer.of(run, loop, scoring), shown)


class InsightRoutes(RunRoutes):
    @extend_schema(parameters=[InsightQuery], responses=InsightSerializer)
    @action(["get"], detail=True)
    def insight(self, request: Request, pk: str) -> Response:
        """How often a column has each value, and how it agrees with the expected one."""
        run = self.run("view")
        choice = choice_in(run, checked(InsightQuery, request.query_params))
        return Response(choice.shown | summarise(run, choice.items, choice.scorer))

    @extend_schema(parameters=[ScoreQuery], responses=ScoreAnswerSerializer)
    @action(["get"], detail=True)
    def score(self, request: Request, pk: str) -> Response:
        """The agreement by the flow's choice. Lists of runs give it once it has been asked for here."""
        run, loop = self.run("view"), checked(ScoreQuery, request.query_params).get("loop")
        return Response({"score": score_of(run, chosen_loop(outline_of(run), loop, run) if loop else None)})

    @extend_schema(parameters=[CompareQuery], responses=ComparisonSerializer)
    @action(["get"], detail=True)
    def compare(self, request: Request, pk: str) -> Response:
        """This run beside another, matched by item, with one page of the items."""
        run, query = self.run("view"), checked(CompareQuery, request.query_params)
        other = fetch(request.user, "view", Run.objects.select_related("flow", "version"), query["against"])
        choice = choice_in(run, query)
        comparison = Comparison(run, other, choice.items.loop, choice.scorer.scoring)
        page = comparison.page(query["show"], query["offset"], query["limit"])
        return Response({**choice.shown, **comparison.summary(), "results": page})
