from django.conf import settings
from django.http import HttpRequest


def link_to(request: HttpRequest, path: str) -> str:
    """An address to hand to someone else: under LOOPSTUDIO_URL, or else as the caller reached the studio."""
    return f"{settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else request.build_absolute_uri(path)
