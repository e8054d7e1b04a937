"""The studio's own settings, in a home that is thrown away."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="loopstudio-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
_before = dict(os.environ)
os.environ["LOOPSTUDIO_HOME"] = _home

from studio.settings import *  # noqa: E402, F403
from studio.settings import DATABASES, HOME  # noqa: E402

os.environ.clear()
os.environ.update(_before)

# A file, since threads share it as they do in the product.
DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
