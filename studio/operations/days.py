"""How long things are kept. The settings read this, so it loads nothing of Django."""

from graph.problems import Refusal

MOST_DAYS = 36_500


def days_to_keep(text: str, named: str) -> int:
    """Never 0, which some would write to mean for ever."""
    if not (text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= MOST_DAYS):
        raise Refusal(f"{named} must be a whole number of days, from 1 to {MOST_DAYS:,}.")
    return int(text)
