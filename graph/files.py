"""A file as a value: {"$file": its SHA-256, "name", "type", "size"}, with "page" if it stands for one page of a PDF.

It is plain JSON. The bytes stay in the workspace's storage.
"""

import re
from typing import Any

FILE_KEY = "$file"
DIGEST = re.compile("[0-9a-f]{64}")


def is_file(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get(FILE_KEY), str) and bool(DIGEST.fullmatch(value[FILE_KEY]))


def file_value(digest: str, name: str, type: str, size: int) -> dict[str, Any]:
    return {FILE_KEY: digest, "name": name, "type": type, "size": size}
