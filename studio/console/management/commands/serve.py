import signal
import socket
from contextlib import nullcontext
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management.base import CommandParser

from graph.problems import Refusal
from studio.command import StudioCommand
from studio.notifications.links import note_serving
from studio.security import allow_hosts_for
from studio.workers.supervisor import supervised_runner
from studio.workspaces.invitations import setup_token

# How long open downloads may hold up a shutdown.
CLOSING_SECONDS = 2


class Command(StudioCommand):
    help = "Serves the studio, and advances its runs unless REDIS_URL leaves that to workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free one")

    def perform(self, **options: Any) -> int:
        from studio.asgi import application

        host, port = options["host"], options["port"]
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, OverflowError) as error:
            raise Refusal(f"The studio cannot listen on {host}, port {port}: {error}. Try another --port.") from None
        # asyncio sets it only on sockets of its own making. Without it, each reply's body waits for a delayed ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        allow_hosts_for(host, listener.getsockname()[0])
        shown_host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        url, token = f"http://{shown_host}:{listener.getsockname()[1]}", setup_token()
        note_serving(url)
        link = token and f"{settings.PUBLIC_URL or url}/setup/{token}"
        advice = f"\nCreate the first account with this one-time link:\n\n    {link}\n" if link else ""
        self.result({"url": url, "setup_url": link}, f"Loop Studio is at {url}{advice}")

        config = uvicorn.Config(
            application, lifespan="off", log_config=None, access_log=False, timeout_graceful_shutdown=CLOSING_SECONDS
        )
        server = uvicorn.Server(config)
        signals: list[int] = []

        def stop(number: int, frame: object) -> None:
            signals.append(number)
            server.should_exit = True

        # When it has shut down, uvicorn raises each signal that it took, and the runner must be stopped after that.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        with listener, nullcontext() if settings.REDIS_URL else supervised_runner(lambda: len(signals) > 1):
            server.run([listener])
        return 0
