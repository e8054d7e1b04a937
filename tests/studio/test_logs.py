import logging

import pytest

from graph.problems import Refusal
from studio.logs import REPEAT_SECONDS, NoRepeats, OneLine, logging_at


def record(message, level=logging.ERROR, at=1000):
    return logging.makeLogRecord({"msg": message, "levelno": level, "created": at})


def test_debugging_leaves_out_the_libraries_whose_lines_hold_tokens_and_cookies():
    config = logging_at("DEBUG")
    loggers = {"every library": config["root"], **config["loggers"]}
    assert {name for name, logger in loggers.items() if logger["level"] == "DEBUG"} == {"graph", "runtime", "studio"}


def test_an_unknown_level_is_refused():
    with pytest.raises(Refusal, match="LOOPSTUDIO_LOG must be"):
        logging_at("LOUD")


def test_a_message_cannot_forge_another_line():
    assert OneLine().format(record("first\r\n2026 ERROR second")) == "first 2026 ERROR second"


def test_a_lasting_fault_is_told_now_and_then_and_events_always():
    once = NoRepeats()
    faults = [
        record("away"),
        record("away", at=1001),
        record("full", at=1002),
        record("away", at=1001 + REPEAT_SECONDS),
    ]
    assert [once.filter(each) for each in faults] == [True, False, True, True]
    assert [once.filter(record("Run 1 goes on.", logging.INFO)) for _ in range(2)] == [True, True]
