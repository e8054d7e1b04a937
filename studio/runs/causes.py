"""Why something failed, in fixed words: for a form's runner, who cannot see the flow, and for a notice.

An error may quote a prompt, an address or another person's data, and so may its cause. So nothing of either is passed
on: the cause only chooses one of these sentences.
"""

import re
from functools import lru_cache

RETRY = "A retry may help."
UNKNOWN = "A step of the flow could not handle this."
PARTLY = "A part of this could not be done, so its results are incomplete."
EARLIER = "its row failed in an earlier loop"

# The first that fits. A cause has the titles of its loops and its step before it.
_SENTENCES = {
    "a wrong address|too many recipients": "The mail address is not valid, or the cell holds more than one.",
    "no address|no recipient": "There is no mail address.",
    "the recipient was refused": "The mail server does not accept this address.",
    "the mail may have been sent": "The mail may have been sent already, so it is not sent again.",
    "the mail may be a repeat": "This address has had a mail that may have been for this row, so none was sent.",
    "the mail is too large|the attachments are too large|too many attachments": "The files are too large to send.",
    "the message was refused": "The mail server did not accept the mail.",
    r"the \w+ was deferred|the mail server": f"The mail server could not take the mail for now. {RETRY}",
    "prompt too long|too many pages|a page is too long": "It is too long for the AI model. Shorten it or split it.",
    "empty prompt|the attachment is empty|an attachment is blank|the mail is empty": "It is empty.",
    "a file cannot be read|a part of a file|a part of the document|The document has no text": (
        "The document, or a part of it, cannot be read. It may be a scan, damaged, or protected by a password."
    ),
    ".*\\brejected\\b": "A reviewer has rejected it.",
    "a correction must be looked at": "It has changed since an editor corrected it. An editor must look at it first.",
    "answer refused": "The AI model declined to answer.",
    "answer (?:cut off|broken off|is not JSON|does not fit)|empty answer|more than one answer": (
        f"The AI model gave no usable answer. {RETRY}"
    ),
    "the guardrail": f"The result did not pass the flow's own check. {RETRY}",
    "request refused with": "The AI model's service did not accept it.",
    "model server|reply is no chat completion": f"The AI model's service had a problem. {RETRY}",
    "no result within": f"It took too long. {RETRY}",
    "the service answered 4(?:04|10)": "A service that the flow uses did not find what was asked for.",
    "the service answered 40[137]|secret |a private address": "The flow has no access to a service that it needs.",
    "the service answered (?:5|429|408)|nothing but \\d": f"A service that the flow uses had a problem. {RETRY}",
    "the service answered": "A service that the flow uses did not accept it.",
    "the URL ": "A web address is missing or not valid.",
    "(?:no (?:secure )?)?connection |the host's name|its certificate|no route|network is|it gave no complete": (
        f"A service that the flow uses could not be reached. {RETRY}"
    ),
    "the reply |a redirect|a page |the (?:next page|pages)": "A service gave an answer that the flow cannot use.",
    "more iterations than|too many rows": "There are more rows than the flow takes at once. Split the file.",
    "a row has several matches": "It matches more than one row of the list in which it is looked up.",
    "the cells have no order|the keys cannot be compared": "A column mixes values that cannot be compared.",
    ".*(?:[Dd]ivi\\w+ by zero|ZeroDivisionError)": "A value is zero where the flow divides by it.",
    ".*\\b(?:numbers?|dates?)\\b|ValueError|TypeError|a cell is not|.*cannot be worked out for a row": (
        "A cell is empty or holds something unexpected, such as words where a number or a date is needed."
    ),
    ".*does not exist|KeyError|no row has the column": "A value that the flow needs is missing.",
    r"\w+ on line \d+$": "The flow's own code raised an error.",
}
_STATUS = re.compile(r"(?:^|: )(?:the service answered|model server error|request refused with) ([1-5]\d\d)\b")
_PATTERNS = {re.compile(f"(?:^|: )(?:{pattern})"): sentence for pattern, sentence in _SENTENCES.items()}


@lru_cache(maxsize=1000)
def in_plain_words(cause: str) -> str:
    return next((sentence for pattern, sentence in _PATTERNS.items() if pattern.search(cause)), UNKNOWN)


def with_status(cause: str) -> str:
    """For a reader who can act on the HTTP status that a server gave."""
    found = _STATUS.search(cause)
    return in_plain_words(cause) + (f" The HTTP status was {found[1]}." if found else "")
