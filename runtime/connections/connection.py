"""Where a model is served, and on what terms."""

import os
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from graph.text import excerpt
from graph.values import quote

OPENAI_URL = "https://api.openai.com/v1"
DEEPSEEK_HOST = "api.deepseek.com"
AZURE_PLACEHOLDER = "YOUR-RESOURCE"
OLLAMA_PORT, LM_STUDIO_PORT = 11434, 1234
LOCAL_DOMAINS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
ENVIRONMENT = "environment"
# Keyless servers are given words such as "none", and masking those would garble what the server says.
SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    input: float
    output: float


@dataclass(frozen=True)
class Connection:
    name: str
    base_url: str
    api_key: str = field(default="", repr=False)
    model: str | None = None
    """For steps that name none."""
    requests_per_minute: int | None = None
    tokens_per_minute: int | None = None
    price: Price | None = None
    """Stands in for the price table, for every model of this connection."""
    from_environment: bool = False
    """Only then are the OpenAI library's other variables, such as OPENAI_ORG_ID, sent along."""
    defect: str | None = None
    """Why whoever supplied the connection knows that it cannot be used, as a sentence."""

    @property
    def label(self) -> str:
        if self.from_environment:
            return "the environment's connection"
        return f"connection {quote(self.name)}" if self.name else "this connection"

    @property
    def is_openai(self) -> bool:
        return self.base_url.rstrip("/") == OPENAI_URL

    @property
    def is_ollama(self) -> bool:
        return self.port == OLLAMA_PORT

    @property
    def host(self) -> str:
        return (urlsplit(self.base_url).hostname or "").removesuffix(".")

    @property
    def port(self) -> int | None:
        return urlsplit(self.base_url).port

    @property
    def is_local(self) -> bool:
        """On this machine or its own network, where a proxy would not find it and should not see the prompts."""
        try:
            return not ip_address(self.host).is_global
        except ValueError:
            return "." not in self.host or self.host.endswith(LOCAL_DOMAINS)

    @property
    def ignores_newer_limit(self) -> bool:
        """Known to pass over `max_completion_tokens` without a word, which otherwise shows only once it is too late."""
        return self.host == DEEPSEEK_HOST or self.port in (OLLAMA_PORT, LM_STUDIO_PORT)

    @property
    def account(self) -> tuple[str, str, str, bool]:
        """What a client and a pace belong to. Editing a limit or a price leaves it the same."""
        return self.name, self.base_url, self.api_key, self.from_environment

    def fault(self) -> str | None:
        """Why no request can be made at all."""
        if self.defect:
            return self.defect
        if fault := address_fault(self.base_url):
            return f"The address of {self.label} is wrong. {fault}"
        if self.host.startswith(f"{AZURE_PLACEHOLDER.lower()}."):
            return f"In the address of {self.label}, replace {AZURE_PLACEHOLDER} with the name of your Azure resource."
        if fault := key_fault(self.api_key):
            return f"The key of {self.label} is wrong. {fault}"
        return None

    def excerpt(self, text: str) -> str:
        """Of its server's words. Masked first, so that the cut cannot leave half a key."""
        return excerpt(self.masked(text))

    def masked(self, text: str) -> str:
        return text.replace(self.api_key, "[key]") if len(self.api_key) >= SHORTEST_SECRET else text


def address_fault(base_url: str) -> str | None:
    try:
        parts = urlsplit(base_url)
        usable = parts.scheme in ("http", "https") and parts.port != 0 and _checked_host(parts.hostname or "")
    except ValueError:
        usable = False
    if not usable or " " in base_url or not base_url.isprintable():
        return "Write it like https://api.openai.com/v1 or http://localhost:11434/v1."
    if "@" in parts.netloc or "?" in base_url or "#" in base_url:
        # Addresses are shown to every member and quoted in errors, so they must not carry credentials.
        return "Leave out any user name or password, and anything from ? or # on."
    if parts.path.rstrip("/").endswith("/chat/completions"):
        return "Leave out /chat/completions at its end."
    return None


def _checked_host(host: str) -> bytes:
    """Raises ValueError for a mistyped host, such as one with two dots in a row or a number above 255."""
    if host.replace(".", "").isdigit():
        ip_address(host)
    return host.encode("idna")


def key_fault(api_key: str) -> str | None:
    if api_key.isascii() and api_key.isprintable():
        return None
    return "It holds a line break or a character that keys do not have. Copy it again."


def environment_connection() -> Connection | None:
    key, base_url, model = (
        os.environ.get(name, "").strip() for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "LOOPSTUDIO_MODEL")
    )
    if not (key or base_url or model):
        return None
    defect = None
    if not (key or base_url):
        defect = "LOOPSTUDIO_MODEL is set, but not where to reach it. Set OPENAI_API_KEY or OPENAI_BASE_URL too."
    return Connection(ENVIRONMENT, base_url or OPENAI_URL, key, model or None, from_environment=True, defect=defect)
