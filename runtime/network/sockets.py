"""What the clients of models and of web services both need of their sockets."""

import sys
from contextlib import suppress

# A loop may have 1,000 calls open, where a process is commonly allowed 256 or 1,024 files.
OPEN_FILES = 10_240


def allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
