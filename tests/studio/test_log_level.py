import runpy
from pathlib import Path

import pytest

import studio
from graph.problems import Refusal


@pytest.fixture
def logging_at(monkeypatch, tmp_path):
    def logging_at(level):
        monkeypatch.setenv("LOOPSTUDIO_HOME", str(tmp_path))
        monkeypatch.setenv("LOOPSTUDIO_LOG", level)
        return runpy.run_path(Path(studio.__file__).with_name("settings.py"))["LOGGING"]

    return logging_at


def test_debugging_leaves_out_the_libraries_whose_lines_hold_tokens_and_cookies(logging_at):
    config = logging_at("debug")
    loggers = {"every library": config["root"], **config["loggers"]}
    assert {name for name, logger in loggers.items() if logger["level"] == "DEBUG"} == {"graph", "runtime", "studio"}


def test_an_unknown_level_is_refused(logging_at):
    with pytest.raises(Refusal, match="LOOPSTUDIO_LOG must be"):
        logging_at("loud")
