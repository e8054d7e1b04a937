"""The studio's own settings, in a home that is thrown away."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="loopstudio-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
_before = dict(os.environ)
ON_CLUSTER = bool(os.environ.get("TEST_CLUSTER"))
# Never the developer's own servers. The port is filled in once a throwaway PostgreSQL has started.
os.environ.update(
    LOOPSTUDIO_HOME=_home, DATABASE_URL="postgresql://studio@127.0.0.1/studio" if ON_CLUSTER else "", REDIS_URL=""
)

from studio.settings import *  # noqa: E402, F403
from studio.settings import DATABASES, HOME  # noqa: E402

os.environ.clear()
os.environ.update(_before)

if not ON_CLUSTER:
    # A file, since threads share it as they do in the product.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
    # Nothing here must outlive a power cut. The product's own processes keep the real setting.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
