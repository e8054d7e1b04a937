import re

from graph.problems import Refusal

ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:[0-9]{1,5})?")


def public_url(written: str) -> str:
    """The address at which people reach the studio, as a browser writes it in `Origin`. Empty if none is set."""
    url = written.strip().lower().removesuffix("/")
    if url and not ORIGIN.fullmatch(url):
        raise Refusal("LOOPSTUDIO_URL must be an address without a path, such as https://studio.example.com.")
    return url.removesuffix(":443" if url.startswith("https:") else ":80")
