"""A stored file, page by page or as a download. Nothing in it ever runs in the studio's origin."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import PurePosixPath
from typing import Any, TypeVar

from django.http import HttpResponse, HttpResponseBase, JsonResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.viewsets import ViewSet

from graph.files import DIGEST, FILE_KEY, page_meant
from graph.problems import Refusal
from runtime.documents.file import File
from runtime.documents.pages import LONGEST_SIDE, PICTURE_TYPE, Page, TextPage
from runtime.documents.reading import one_page_of, pages_of, picture_of
from studio.api.errors import RefusalSerializer
from studio.api.requests import checked
from studio.api.streams import CHUNK, streamed
from studio.api.threads import Deferred
from studio.fields import storable
from studio.security import INERT_POLICY
from studio.storage.blobs import blob_name, blob_path
from studio.workspaces.access import permitted

T = TypeVar("T")

SIDES = {"thumbnail": 200, "full": LONGEST_SIDE, "large": 2 * LONGEST_SIDE}
# In characters. A browser lays out much more than this only slowly.
LONGEST_TEXT = 200_000
# The bytes behind an address never change. This only bounds how long a browser keeps what its user may no longer see.
KEPT_SECONDS = 3600
NO_SUCH_FILE = "There is no such file, or you have no access to it."


class FileQuery(serializers.Serializer[Any]):
    """The rest of the file's value. Stored bytes have no name or type of their own."""

    name = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
    type = serializers.CharField(required=False, allow_blank=True)
    page = serializers.IntegerField(required=False, min_value=1, help_text="If it stands for one page of a PDF")


class PictureQuery(FileQuery):
    size = serializers.ChoiceField(list(SIDES), default="full")


class FilePageSerializer(serializers.Serializer[Any]):
    """A picture has a width and a height. Any other page has a text."""

    width = serializers.IntegerField(required=False)
    height = serializers.IntegerField(required=False)
    text = serializers.CharField(required=False)
    is_cut = serializers.BooleanField(required=False, help_text="The text goes on in the file")


class FilePagesSerializer(serializers.Serializer[Any]):
    pages = FilePageSerializer(many=True)
    is_markdown = serializers.BooleanField(help_text="Whether its texts are")


@extend_schema(parameters=[OpenApiParameter("digest", location="path", description="The value's `$file`")])
class FileViewSet(ViewSet):
    lookup_field = "digest"
    lookup_value_regex = DIGEST.pattern

    def find(self, query: dict[str, Any]) -> File:
        """Equal digests are equal bytes, so any workspace that the caller may view will do."""
        workspaces = permitted(self.request.user, "view").values_list("pk", flat=True)
        return stored_file(workspaces, {FILE_KEY: self.kwargs["digest"], **query})

    def one_page(self, file: File) -> HttpResponseBase:
        return once_read(partial(one_page_of, file), partial(page_download, file, "pdf"))

    @extend_schema(parameters=[FileQuery], responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def retrieve(self, request: Request, **path: str) -> HttpResponseBase:
        """The file, always as a download."""
        file = self.find(checked(FileQuery, request.query_params))
        return _download(_pieces(file), file.name) if file.page is None else self.one_page(file)

    @extend_schema(parameters=[FileQuery], responses={200: FilePagesSerializer, 400: RefusalSerializer})
    @action(["get"], detail=True)
    def pages(self, request: Request, **path: str) -> HttpResponseBase:
        """All that the file shows, in order. One that cannot be read is refused with the reason."""
        file = self.find(checked(FileQuery, request.query_params))
        is_markdown = file.kind in ("word", "html", "email") or file.type == "text/markdown"
        return once_read(
            partial(pages_of, file),
            lambda pages: _kept(JsonResponse({"pages": list(map(_described, pages)), "is_markdown": is_markdown})),
        )

    @extend_schema(
        parameters=[PictureQuery, OpenApiParameter("number", int, "path", description="Its place in `pages`, from 1")],
        responses={(200, PICTURE_TYPE): OpenApiTypes.BINARY, 400: RefusalSerializer},
    )
    @action(["get"], detail=True, url_path=r"pictures/(?P<number>[0-9]{1,9})")
    def picture(self, request: Request, number: str, **path: str) -> HttpResponseBase:
        """A page, drawn anew as a JPEG."""
        query = checked(PictureQuery, request.query_params)
        return once_read(
            partial(picture_of, self.find(query), int(number), SIDES[query["size"]]),
            lambda picture: _kept(HttpResponse(picture, PICTURE_TYPE)),
        )


def stored_file(workspaces: Iterable[int], value: dict[str, Any]) -> File:
    for workspace in workspaces:
        if (path := blob_path(blob_name(workspace, value[FILE_KEY]))).is_file():
            return File(str(value.get("name") or "file"), path, str(value.get("type") or ""), page_meant(value))
    raise NotFound(NO_SUCH_FILE)


def once_read(start: Callable[[], Future[T]], respond: Callable[[T], HttpResponseBase]) -> Deferred:
    """Waits for a reader's process without a thread. A job that has not begun is dropped when its caller hangs up."""
    job: Future[T]

    async def wait() -> None:
        nonlocal job
        job = start()
        await asyncio.gather(asyncio.wrap_future(job), return_exceptions=True)

    def response() -> HttpResponseBase:
        try:
            return respond(job.result())
        except Refusal as refusal:
            return JsonResponse(refusal.as_json(), status=400)

    return Deferred(wait, response)


def page_download(file: File, extension: str, content: bytes) -> HttpResponseBase:
    return _download([content], f"{PurePosixPath(file.name).stem} page {file.page}.{extension}")


def _pieces(file: File) -> Iterator[bytes]:
    with file.open() as content:
        yield from iter(partial(content.read, CHUNK), b"")


def _download(pieces: Iterable[bytes], name: str) -> HttpResponseBase:
    response = streamed(pieces, "application/octet-stream", PurePosixPath(storable(name)).name or "file")
    response["Content-Security-Policy"] = INERT_POLICY
    return response


def _kept(response: HttpResponse) -> HttpResponse:
    response["Cache-Control"] = f"private, max-age={KEPT_SECONDS}, immutable"
    response["Vary"] = "Cookie, Authorization"
    response["Content-Security-Policy"] = INERT_POLICY
    return response


def _described(page: Page) -> dict[str, Any]:
    if isinstance(page, TextPage):
        return {"text": page.text[:LONGEST_TEXT], "is_cut": len(page.text) > LONGEST_TEXT}
    return {"width": page.width, "height": page.height}
