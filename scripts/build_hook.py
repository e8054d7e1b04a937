"""Builds the front end into the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FrontEnd(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        npm = shutil.which("npm")
        if npm is None:
            raise SystemExit("Building Loop Studio needs Node.js 20.19 or newer, with npm, for its front end.")
        # The build's tools are development packages, which npm leaves out where NODE_ENV is "production".
        for arguments in ("ci", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund"), ("run", "build"):
            subprocess.run([npm, *arguments], cwd=Path(self.root, "frontend"), check=True)
