"""Retrying a run, and fixing its items first."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from graph.problems import Refusal
from runtime.edits import cells_of, changed_cells
from studio.api.errors import RefusalSerializer
from studio.api.requests import checked
from studio.execution import unconfirmed
from studio.execution.starting import checks, edits, retrying
from studio.reports.items.edit_marks import edited_before
from studio.reports.presenting import chosen_loop
from studio.reports.serializers import retries as shown
from studio.routes.runs.forms import MailOutcomeSerializer, NewCellsSerializer, NewItemSerializer, RetrySerializer
from studio.routes.runs.queries import EditQuery, PassQuery
from studio.routes.runs.views.base import RunRoutes
from studio.routes.runs.views.starting import STARTED_OR_DRY, request_from, start
from studio.runs.models import ItemEdit
from studio.runs.outline import outline_of
from studio.runs.paths import path_key
from studio.runs.reading import LoopReader


class RetryRoutes(RunRoutes):
    @extend_schema(request=RetrySerializer, responses=STARTED_OR_DRY)
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        """A new run that reuses what it can."""
        run, form = self.run("edit"), checked(RetrySerializer, request.data)
        if form.get("draft"):
            run.flow.check_revision(form.get("revision"))
        else:
            form.pop("revision", None)
        document = run.flow.draft if form.get("draft") else run.version.document
        attached_to = run.flow if form.get("draft") and retrying.takes_attached_files(run) else None
        run_request, plan = request_from(form, document, attached_to, run.as_batch)
        return start(request, form, checks.as_retry(run_request, run, plan), plan, run.flow)

    @extend_schema(responses=shown.SinceSerializer)
    @action(["get"], detail=True)
    def since(self, request: Request, pk: str) -> Response:
        """How the flow's draft and files differ from the run's, and whether the run has been retried."""
        return Response(retrying.since(self.run("view")))

    @extend_schema(responses=shown.UnconfirmedMailSerializer(many=True))
    @action(["get"], detail=True, url_path="unconfirmed-mails", pagination_class=None)
    def unconfirmed_mails(self, request: Request, pk: str) -> Response:
        """The mails of the run and its children that may have been sent or may be repeats, and wait for a person."""
        return Response(shown.UnconfirmedMailSerializer(unconfirmed.mails_of(self.run("view")), many=True).data)

    @extend_schema(request=MailOutcomeSerializer, responses={204: None, 400: RefusalSerializer})
    @unconfirmed_mails.mapping.post
    def confirm_mail(self, request: Request, pk: str) -> Response:
        """Says of some of them that they count as sent, or are to be sent."""
        run, form = self.run("edit"), checked(MailOutcomeSerializer, request.data)
        unconfirmed.confirm(run, dict.fromkeys(form["message_ids"], form["arrived"]))
        return Response(status=204)

    @extend_schema(parameters=[PassQuery], responses=shown.FailedCallsSerializer)
    @action(["get"], detail=True, url_path="failed-calls")
    def failed_calls(self, request: Request, pk: str) -> Response:
        """The calls that retrying a loop's failed items would take. Unlike a dry run, it works while the run goes."""
        run, query = self.run("view"), checked(PassQuery, request.query_params)
        plan = outline_of(run)
        loop = chosen_loop(plan, query.get("loop"), run)
        return Response(retrying.failed_calls(run, plan, loop, query.get("parent", ())))

    @extend_schema(parameters=[EditQuery], responses=shown.ItemEditSerializer)
    @action(["get"], detail=True)
    def edit(self, request: Request, pk: str) -> Response:
        """What an item has been edited to, for the run's retries."""
        run, query = self.run("view"), checked(EditQuery, request.query_params)
        plan, key = outline_of(run), path_key((query["index"],))
        loop = chosen_loop(plan, query["loop"], run)
        try:
            edits.source_keys(plan, loop)
        except Refusal as refusal:
            fetched_by = [] if loop.parent else [node.id for node in edits.fetches_for(plan, loop)]
            unedited: dict[str, object] = {"edited": False, "item": None, "cells": [], "earlier": []}
            return Response({"obstacle": str(refusal), "fetched_by": fetched_by, **unedited})
        edit = ItemEdit.objects.filter(run=run, loop=loop.id, path=key).first()
        was = dict(LoopReader(run.pk, loop.id).items([key])).get(key)
        now = edit.item if edit else was
        changed = changed_cells(was, now)
        cells = [
            {"name": name, "text": edits.cell_text(value), "is_text": isinstance(value, str), "edited": name in changed}
            for name, value in cells_of(now).items()
        ]
        earlier = edited_before(run, plan, loop).get(query["index"], [])
        edited = {"edited": bool(edit), "item": edit and edit.item, "cells": cells, "earlier": earlier}
        return Response({"obstacle": None, "fetched_by": [], **edited})

    @extend_schema(
        parameters=[EditQuery],
        request=NewItemSerializer,
        responses={200: shown.ItemEditSerializer, 400: RefusalSerializer},
    )
    @edit.mapping.put
    def save_edit(self, request: Request, pk: str) -> Response:
        """Retries take this in place of the item. Writing the item as it was takes the edit back."""
        item = self._edited_item(request)
        item.save(checked(NewItemSerializer, request.data)["item"])
        return self.edit(request, pk)

    @extend_schema(
        parameters=[EditQuery],
        request=NewCellsSerializer,
        responses={200: shown.ItemEditSerializer, 400: RefusalSerializer},
    )
    @edit.mapping.patch
    def edit_cells(self, request: Request, pk: str) -> Response:
        """Changes only those cells of the item."""
        item, cells = self._edited_item(request), checked(NewCellsSerializer, request.data)["cells"]
        item.save(edits.with_typed(item.current, {cell["name"]: cell["text"] for cell in cells}))
        return self.edit(request, pk)

    @extend_schema(parameters=[EditQuery], responses={200: shown.ItemEditSerializer, 400: RefusalSerializer})
    @edit.mapping.delete
    def undo_edit(self, request: Request, pk: str) -> Response:
        """Takes the edit back."""
        item = self._edited_item(request)
        item.save(item.original)
        return self.edit(request, pk)

    def _edited_item(self, request: Request) -> edits.EditedItem:
        run, query = self.run("edit"), checked(EditQuery, request.query_params)
        plan = outline_of(run)
        return edits.EditedItem(run, plan, chosen_loop(plan, query["loop"], run), query["index"])
