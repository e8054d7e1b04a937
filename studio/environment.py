"""Checks the values of the LOOPSTUDIO_ variables. The settings import this, so it loads nothing of Django."""

import re

from graph.problems import Refusal

ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:[0-9]{1,5})?")


def public_url(written: str) -> str:
    """The address at which people reach the studio, as a browser writes it in `Origin`. Empty if none is set."""
    url = written.strip().lower().removesuffix("/")
    if url and not ORIGIN.fullmatch(url):
        raise Refusal("LOOPSTUDIO_URL must be an address without a path, such as https://studio.example.com.")
    return url.removesuffix(":443" if url.startswith("https:") else ":80")


# A model step's default timeout, so that by default no call is cut off. compose.yaml allows a little more.
USUAL_SECONDS = 300
# For the last writes, after the calls have finished or been abandoned.
SAVING_SECONDS = 10
SECOND_SIGNAL = "A second Ctrl-C or SIGTERM abandons them."


def seconds_to_stop(text: str) -> int:
    if text and not (text.isascii() and text.isdigit() and len(text) <= 6):
        raise Refusal("LOOPSTUDIO_STOP_SECONDS must be a whole number of seconds, from 0 to 999,999.")
    return int(text or USUAL_SECONDS)


MOST_DAYS = 36_500


def days_to_keep(text: str, named: str) -> int:
    """Never 0, which some would write to mean for ever."""
    if not (text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= MOST_DAYS):
        raise Refusal(f"{named} must be a whole number of days, from 1 to {MOST_DAYS:,}.")
    return int(text)
