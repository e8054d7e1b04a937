"""What a run says of a loop that came to its end without meeting its `until`."""

from collections.abc import Mapping

from graph.values import quote

UNTIL_UNMET = "until_unmet"
"""The flag on the last iteration of such a pass, the loop's count of them, and the word that a search finds them by."""


def unmet_warnings(passes: Mapping[str, int]) -> list[str]:
    """Takes the number of such passes for each loop."""
    return [
        f'Loop {quote(loop)} ran to its end{f" {count:,} times" if count > 1 else ""} without meeting its "until".'
        for loop, count in passes.items()
        if count
    ]
