"""The studio's own address, for a link in a notice, which no request is at hand to give."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port

from studio.whole_files import whole_file

ADDRESS_FILE = "address"
USUAL_ADDRESS = "http://localhost:8000"


def note_serving(url: str) -> None:
    """In the home, where the runner and the commands find it. A studio starts even if its disk is full."""
    with suppress(OSError), whole_file(settings.HOME / ADDRESS_FILE, 0o600) as file:
        file.write(url.encode())


def reached_by(request: HttpRequest) -> dict[str, Any]:
    """The port that `serve` listens on differs from the one in the origin if a tunnel or a container maps it."""
    return {"origin": f"{request.scheme}://{request.get_host()}", "listening_on": str(request.get_port())}


def studio_address(reached_at: Mapping[str, Any]) -> str:
    """LOOPSTUDIO_URL, or else as that person reached the studio, but on its new port if it has moved since."""
    if settings.PUBLIC_URL:
        return str(settings.PUBLIC_URL)
    try:
        served = (settings.HOME / ADDRESS_FILE).read_text()
    except OSError:
        served = ""
    if not reached_at:
        return served or USUAL_ADDRESS
    origin, port = str(reached_at["origin"]), urlsplit(served).port
    if port is None or str(port) == reached_at["listening_on"]:
        return origin
    return f"http://{split_domain_port(urlsplit(origin).netloc)[0]}:{port}"
