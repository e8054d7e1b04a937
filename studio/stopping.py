"""How long a process that is told to stop waits for its calls in flight."""

from graph.problems import Refusal

# A model step's default timeout, so that by default no call is cut off. compose.yaml allows a little more.
USUAL_SECONDS = 300
# For the last writes, after the calls have finished or been abandoned.
SAVING_SECONDS = 10
SECOND_SIGNAL = "A second Ctrl-C or SIGTERM abandons them."


def seconds_to_stop(text: str) -> int:
    if text and not (text.isascii() and text.isdigit() and len(text) <= 6):
        raise Refusal("LOOPSTUDIO_STOP_SECONDS must be a whole number of seconds, from 0 to 999,999.")
    return int(text or USUAL_SECONDS)
