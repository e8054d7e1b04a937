"""`manage.py`, but every request holds a shared lock, so that a test can wait until none is being served."""

import fcntl
import os
import runpy
import sys
import threading
from pathlib import Path

from django.core.signals import request_finished, request_started

ROOT = Path(__file__).parents[2]

serving = threading.local()


def hold(**signal):
    serving.lock = Path(os.environ["LOOPSTUDIO_HOME"], "requests.lock").open("w")  # noqa: SIM115
    fcntl.flock(serving.lock, fcntl.LOCK_SH)


def release(**signal):
    if hasattr(serving, "lock"):
        serving.lock.close()


request_started.connect(hold)
request_finished.connect(release)
sys.path[0] = str(ROOT)
runpy.run_path(str(ROOT / "manage.py"), run_name="__main__")
